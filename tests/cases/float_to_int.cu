// Must hold: a constant outside the integer's range saturates, as it does at run time.
// ptx: \b2147483647;
#include "check.h"
static __device__ int cell(float x) { return (int)x; }
__global__ void k(int* out) { *out = cell(3e38f); }
int main() {
  int* out = zeroed<int>(1);
  k<<<1, 1>>>(out);
  finish();
  return expect(*out, 2147483647);
}
