// Must hold: abs and - of the least short give the least short.
// not ptx: (abs|neg)\.s16
#include "check.h"
__global__ void k(int* p, const short* s) { p[0] = (short)abs(s[0]), p[1] = (short)-s[1] * 3 / 2; }
__global__ void narrow(short* s) { *s = -*s; }
int main() {
  int* p = zeroed<int>(16);
  p[4] = 0x80008000;
  k<<<1, 1>>>(p, (short*)(p + 4));
  finish();
  return expect(p[0], -32768);
}
