// Must hold: a 64-bit rotation by a run-time amount, masked as usual, is right for every amount.
// not ptx: shl\.b64\s+%lhs, \S+, %r
#include "check.h"
using word = unsigned long long;
__host__ __device__ word rotate(word x, unsigned n) { return x << (n & 63) | x >> (-n & 63); }
__global__ void k(word* p) { p[threadIdx.x] = rotate(p[threadIdx.x], threadIdx.x); }
int main() {
  word *p = zeroed<word>(200), x = 0x0123456789abcdef;
  for (int i = 0; i < 200; i++) p[i] = x;
  k<<<1, 200>>>(p);
  finish();
  int wrong = 0;
  for (int i = 0; i < 200; i++) wrong += p[i] != rotate(x, i);
  return expect(wrong, 0);
}
