// Must hold: a store of part of a float's bits stores those bits.
// not ptx: add[.rn]*\.f32\s+(%r\d+),[^{]*st\.global\.b16\s+\S+, \1;
#include "check.h"
__global__ void k(short* p, float x) { *p = __float_as_int(x + 1); }
int main() {
  short* p = zeroed<short>(16);
  k<<<1, 1>>>(p, 0.1f);
  finish();
  return expect(*p, (short)0x3f8ccccd);
}
