// Must hold: 16-bit sums are not packed in pairs, where ptxas 12.9 can lose a constant. Nor is the loop
// vectorised, which crashes LLVM 23.
// not ptx: add\.s16x2
#include "check.h"
__global__ void k(short2* p) {
  short2 a = p[1], b = p[2];
  p[0] = {short(a.x + b.x + 1), short(a.y + b.y + 1)};
}
__global__ void loop(signed char* p, unsigned count) {
  signed char sum = p[0], a = p[1], b = p[2];
  for (int n = count & 7; n > 0; n--) sum ^= b == 0 || b == -1 ? a : a % b;
  p[0] = sum;
}
int main() {
  short2* p = zeroed<short2>(3);
  p[1] = {1, 2}, p[2] = {30, 40};
  k<<<1, 1>>>(p);
  finish();
  return expect(p[0].x, 32) || expect(p[0].y, 43);
}
