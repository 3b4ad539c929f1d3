// Must hold: the negative of a true comparison is -1, also as a double.
// not ptx: , 1, 0, %p\d+;\s+cvt\.rn\.f64\.s32
#include "check.h"
__global__ void k(double* p, int a, int b) { *p = (short)-(int)(a == 0 && b > 9); }
int main() {
  double* p = zeroed<double>(1);
  k<<<1, 1>>>(p, 0, 10);
  finish();
  return expect(*p, -1);
}
