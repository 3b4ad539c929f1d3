#define UNIT b
#include "../unit.h"
