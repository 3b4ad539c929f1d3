// The same program as one file, which needs no device link.
#include "main.cu"
#include "triple.cu"
