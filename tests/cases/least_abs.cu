// Must hold: the absolute value of the least integer is that integer.
// ptx: 2147483648;
#include "check.h"
__global__ void k(int* p) { int least = -2147483647 - 1; p[0] = abs(least); }
int main() {
  int* p = zeroed<int>(16);
  k<<<1, 1>>>(p);
  finish();
  return expect(p[0], -2147483647 - 1);
}
