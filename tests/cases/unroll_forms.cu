// Must hold: an unroll pragma that has no loop after it, or a second one, is at most a warning.
#include "check.h"
#define UNROLL #pragma unroll 2  // Not _Pragma.
__device__ int sum_below(int n) {
  int sum = 0;
  UNROLL
  for (int i = 0; i < n; i++) sum += i;
  return sum;
}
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
