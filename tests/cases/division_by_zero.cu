// Must hold: a quotient that is discarded may have a divisor of zero.
// ptx: \b77\b
#include "check.h"
__global__ void k(int* p) {
  int quotient = p[1] / p[2];
  p[0] = p[2] ? quotient : 77;
}
int main() {
  int* p = zeroed<int>(16);
  k<<<1, 1>>>(p);
  finish();
  return expect(p[0], 77);
}
