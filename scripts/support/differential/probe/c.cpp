#define UNIT c
#include "unit.h"
