// Must hold: ptxas gets no difference that it could fold into min or max, where it can lose the sign.
// ptx: sub\.s32[^\n]*prmt\.b32
#include "check.h"
__global__ void k(unsigned* p, short a) { p[0] = min(a - p[1], __sad(6, 8, p[1])); }
int main() {
  unsigned* p = zeroed<unsigned>(2);
  p[1] = 20;
  k<<<1, 1>>>(p, 25);
  finish();
  return expect(p[0], 5);
}
