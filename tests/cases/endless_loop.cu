// Must hold: a loop with no side effect still waits for its condition.
// ptx: ld\.global
#include "check.h"
__global__ void k(int* p) {
  while (p[0] == 0) {}
  p[1] = 5;
}
int main() {
  int* p = zeroed<int>(16);
  p[0] = 1;
  k<<<1, 1>>>(p);
  finish();
  return expect(p[1], 5);
}
