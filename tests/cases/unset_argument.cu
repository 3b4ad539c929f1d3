// Must hold: passing a value that may be unset to a function does not remove the test that guards its load.
// ptx: \.entry[\s\S]*setp[\s\S]*bra[\s\S]*ld\.global
#include "check.h"
__device__ __noinline__ void put(int* to, int value, bool valid) { if (valid) *to = value; }
__global__ void k(const int* in, int* out) {
  int value;
  if (in) value = *in;
  put(out, value, in != nullptr);
}
int main() {
  int* out = zeroed<int>(1);
  k<<<1, 1>>>(nullptr, out);
  finish();
  return expect(*out, 0);
}
