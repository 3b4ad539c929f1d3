#define UNIT d
#include "unit.h"
