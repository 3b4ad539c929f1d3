// Must hold: a float becomes a narrow integer by way of 32 bits, in one instruction.
// smoke: -w
// ptx: cvt\.rzi\.u32\.f32
// ptx: \b2147483647;
// not ptx: setp|max\.
#include "check.h"
__global__ void k(int* p, float x) { p[0] = (unsigned char)x, p[1] = __float2int_rz(1e20f), p[2] = (int)3e38f; }
int main() {
  int* p = zeroed<int>(16);
  k<<<1, 1>>>(p, 300.f);
  finish();
  return expect(p[0], 44) || expect(p[1], 2147483647) || expect(p[2], 2147483647);
}
