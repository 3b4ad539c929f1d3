// Must hold: a function that forgets its return value, which nobody reads, still returns.
// ptx: add\.s32.*, 2;
#include "check.h"
static __device__ int bump(int* p) { ++*p; }
__global__ void k(int* out) { bump(out); bump(out); }
int main() {
  int* out = zeroed<int>(1);
  k<<<1, 1>>>(out);
  finish();
  return expect(*out, 2);
}
