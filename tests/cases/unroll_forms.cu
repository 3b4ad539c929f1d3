// Must hold: an unroll pragma that has no loop after it, or a second one, is at most a warning.
#include "check.h"
__global__ void k(int* out) {
#pragma unroll
  int sum = 0;
#pragma unroll
#pragma unroll 2
  for (int i = 0; i < 4; i++) sum += i;
  *out = sum;
}
int main() {
  int* out = zeroed<int>(1);
  k<<<1, 1>>>(out);
  finish();
  return expect(*out, 6);
}
