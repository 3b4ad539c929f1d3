// Must hold: a branch on an unset variable takes one side, and the kernel goes on.
// ptx: \b33;
#include "check.h"
__global__ void k(int* p) {
  int unset;
  if (unset) p[0] = 1; else p[1] = 2;
  p[2] = 33;
}
int main() {
  int* p = zeroed<int>(16);
  k<<<1, 1>>>(p);
  finish();
  return expect(p[2], 33);
}
