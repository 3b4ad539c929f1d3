// Must hold: a shift by the width leaves the rest of the kernel alone, and clears all bits at run time.
// smoke: -w
// ptx: \b33;
// not ptx: shf\.
#include "check.h"
__global__ void known(int* p) {
  int width = 32;
  if (p[1] >> width) p[0] = 1;
  p[2] = 33;
}
__global__ void k(unsigned* p, int n) { p[3] = p[4] << n | p[5] >> (32 - n); }
int main() {
  int* p = zeroed<int>(8);
  p[4] = 7, p[5] = 9;
  known<<<1, 1>>>(p);
  k<<<1, 1>>>((unsigned*)p, 32);
  finish();
  return expect(p[2], 33) || expect(p[3], 9);
}
