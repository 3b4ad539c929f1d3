// Must hold: a large function is inlined, so that its loads are known to be of global memory.
// not ptx: call\.uni
#include "check.h"
__host__ __device__ inline unsigned fold(const unsigned* p) {
  unsigned sum = 0;
#pragma unroll
  for (int i = 0; i < 400; i++) sum = sum * 3 + (p[i] ^ sum >> 7);
  return sum;
}
__global__ void k(unsigned* p) { p[500] = fold(p) + fold(p + 1); }
int main() {
  unsigned* p = zeroed<unsigned>(501);
  for (int i = 0; i < 500; i++) p[i] = i * i;
  k<<<1, 1>>>(p);
  finish();
  return expect(p[500], fold(p) + fold(p + 1));
}
