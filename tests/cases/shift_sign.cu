// Must hold: a shift into the sign bit keeps that sign when it is widened.
// not ptx: mul\.wide\.s32.*-2147483648
#include "check.h"
__global__ void k(long* p, int a) {
  int all = -(a > 5);
  p[1] = all;
  p[0] = (int)((unsigned)all << 31);
}
int main() {
  long* p = zeroed<long>(16);
  k<<<1, 1>>>(p, 6);
  finish();
  return expect(p[0], -2147483648l);
}
