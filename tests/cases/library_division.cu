// Must hold: with fast math, library functions still divide large numbers.
// smoke: --use_fast_math
// ptx: div\.full\.ftz
#include "check.h"
__global__ void k(float* p) { p[0] = atan2f(p[1], p[2]); }
int main() {
  float* p = zeroed<float>(16);
  p[1] = p[2] = 3e38f;
  k<<<1, 1>>>(p);
  finish();
  return expect(p[0] * 100, 78);
}
