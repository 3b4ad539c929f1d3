// Must hold: threadIdx can be copied like the uint3 that it is.
#include "check.h"
__global__ void k(int* out) { auto t = threadIdx; const auto size = blockDim; out[t.x] = t.x + size.x; }
int main() {
  int* out = zeroed<int>(4);
  k<<<1, 4>>>(out);
  finish();
  return expect(out[3], 7);
}
