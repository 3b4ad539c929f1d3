#define UNIT a
#include "unit.h"
