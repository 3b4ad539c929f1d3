// Must hold: a const __constant__ variable that the host overwrites is read, not folded.
// ptx: ld\.const
#include "check.h"
__constant__ const int scale[2] = {};
__global__ void k(int* out, int i) { *out = scale[i]; }
int main() {
  int *out = zeroed<int>(1), values[2] = {4, 9};
  if (cudaMemcpyToSymbol(scale, values, sizeof values)) return 2;
  k<<<1, 1>>>(out, 1);
  finish();
  return expect(*out, 9);
}
