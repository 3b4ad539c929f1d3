// Must hold: the absolute value of the least integer is that integer.
// ptx: \b55\b
#include "check.h"
__global__ void k(int* p) { p[0] = abs(p[1]) < 0 ? 55 : 66; }
int main() {
  int* p = zeroed<int>(16);
  p[1] = -2147483647 - 1;
  k<<<1, 1>>>(p);
  finish();
  return expect(p[0], 55);
}
