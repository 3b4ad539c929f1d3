// Must hold: a kernel declared with clusters of two blocks runs in them.
// smoke: -arch=sm_90
// ptx: \.reqnctapercluster 2, 1, 1
#include "check.h"
__global__ void __cluster_dims__(2, 1, 1) k(unsigned* out) { asm("mov.u32 %0, %%cluster_nctarank;" : "=r"(out[blockIdx.x])); }
int main() {
  unsigned* out = zeroed<unsigned>(2);
  k<<<2, 1>>>(out);
  finish();
  return expect(out[0], 2);
}
