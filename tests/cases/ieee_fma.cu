// Must hold: with fast math, __fmaf_ieee_rn still keeps subnormal numbers.
// smoke: --use_fast_math
// ptx: fma\.rn\.f32
#include "check.h"
__global__ void k(float* p) { p[0] = __fmaf_ieee_rn(p[1], p[2], p[3]); }
int main() {
  float* p = zeroed<float>(16);
  p[1] = 1e-40f, p[2] = 1;
  k<<<1, 1>>>(p);
  finish();
  return expect(p[0] == 1e-40f, true);
}
