// Must hold: a short loop of fixed length is unrolled, so that its array can live in registers.
// not ptx: \.local
#include "check.h"
__host__ __device__ unsigned fold(const unsigned* p) {
  unsigned kept[96], sum = 0;
  for (int i = 0; i < 96; i++) kept[i] = (p[i] * 77 + i) / 5 ^ p[i] >> 3;
  for (int i = 0; i < 96; i++) sum = sum * 3 + (kept[95 - i] ^ kept[i] >> 1);
  return sum;
}
__global__ void k(unsigned* p) { p[96] = fold(p); }
int main() {
  unsigned* p = zeroed<unsigned>(97);
  for (int i = 0; i < 96; i++) p[i] = i * i;
  k<<<1, 1>>>(p);
  finish();
  return expect(p[96], fold(p));
}
