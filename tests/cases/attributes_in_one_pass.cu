// Must hold: a function marked __host__ __device__ only under __CUDA_ARCH__ can be called from a kernel.
#include "check.h"
#ifdef __CUDA_ARCH__
#define BOTH __host__ __device__
#else
#define BOTH
#endif
BOTH int twice(int x) { return 2 * x; }
__global__ void k(int* out) { *out = twice(4); }
int main() {
  int* out = zeroed<int>(1);
  k<<<1, 1>>>(out);
  finish();
  return expect(*out, twice(4));
}
