// Must hold: a 64-bit product with a multiple of 2^32 is right.
// not ptx: (mul|mad)\.lo\.s64.*21474836480
#include "check.h"
__host__ __device__ long mix(long x) { return (signed char)((x * 5 + 3) >> 5); }
__global__ void k(long* p) { p[0] = mix(p[1]), p[2] = p[3] * 0x500000000 + 0x700000000; }
int main() {
  long* p = zeroed<long>(16);
  p[1] = 0x123456789abcd, p[3] = 0x123456;
  k<<<1, 1>>>(p);
  finish();
  return expect(p[0], mix(p[1])) || expect(p[2], 0x123456 * 0x500000000 + 0x700000000);
}
