// Must hold: a loop keeps its one counter, and gets no pointer that steps beside it.
// not ptx: add\.s64\s+(%rd\d+), \1, 4096;
#include "check.h"
__global__ void k(int* p, int rows) {
  int sum = 0;
#pragma unroll 1
  for (int i = 0; i < rows; i++) sum += p[i * 1024 + 1];
  p[0] = sum;
}
int main() {
  int* p = zeroed<int>(4096);
  p[1] = 1, p[1025] = 20, p[2049] = 300;
  k<<<1, 1>>>(p, 3);
  finish();
  return expect(p[0], 321);
}
