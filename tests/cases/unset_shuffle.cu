// Must hold: a value that only lane 0 sets, then broadcasts, does not make every lane take the branch.
// ptx: bra[\s\S]*atom
#include "check.h"
__global__ void k(int* counter, int* out) {
  int base;
  if (threadIdx.x == 0) base = atomicAdd(counter, 32);
  out[threadIdx.x] = __shfl_sync(~0u, base, 0) + threadIdx.x;
}
int main() {
  int *counter = zeroed<int>(1), *out = zeroed<int>(32);
  k<<<1, 32>>>(counter, out);
  finish();
  return expect(*counter, 32);
}
