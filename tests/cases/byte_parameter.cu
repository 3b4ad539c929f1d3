// Must hold: a signed char parameter that is cast to unsigned short has no high bits.
// not ptx: ld\.param\.s8\s+%rs
#include "check.h"
__device__ __noinline__ unsigned f(signed char x) { return __vaddss4((unsigned short)x, (unsigned char)-x) + x; }
__global__ void k(int* p) { p[0] = f(p[1]); }
int main() {
  int* p = zeroed<int>(2);
  p[1] = -1;
  k<<<1, 1>>>(p);
  finish();
  return expect(p[0], 0xfeff);
}
