// Must hold: asm may name %laneid with one percent sign, omit a comma between operands, and take a "C" string.
#include "check.h"
__device__ constexpr const char rounding[] = ".rn";
__global__ void k(unsigned* out) {
  unsigned lane, warp;
  float sum;
  asm("mov.u32 %0, %laneid; mov.u32 %1, 2;" : "=r"(lane) "=r"(warp));
  asm("add%1.f32 %0, 1.0, 2.0;" : "=f"(sum) : "C"(rounding));
  out[threadIdx.x] = lane + warp + sum;
}
int main() {
  unsigned* out = zeroed<unsigned>(4);
  k<<<1, 4>>>(out);
  finish();
  return expect(out[3], 8);
}
