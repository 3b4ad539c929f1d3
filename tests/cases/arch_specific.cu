// Must hold: the macros that tell sm_90a from sm_90 are defined, from CUDA 12.9 on.
// from CUDA: 12.9
// smoke: -gencode arch=compute_90a,code=sm_90a
// ptx: \b900;
#include "check.h"
__global__ void k(int* out) {
#if defined(__CUDA_ARCH_SPECIFIC__) && defined(__CUDA_ARCH_FAMILY_SPECIFIC__)
  *out = __CUDA_ARCH_SPECIFIC__;
#endif
}
int main() {
  int* out = zeroed<int>(1);
  k<<<1, 1>>>(out);
  finish();
  return expect(*out, 900);
}
