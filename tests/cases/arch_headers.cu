// Must hold: the headers of each generation of GPUs can be included by name.
#include <sm_20_atomic_functions.h>
#include <sm_20_intrinsics.h>
#include <sm_35_atomic_functions.h>
#include <sm_60_atomic_functions.h>
#include <sm_61_intrinsics.h>
__global__ void k(int* p) { atomicAdd_block(p, __dp4a(p[1], p[2], 0)); }
int main() {}
