// Must hold: a store through a cast pointer is seen by a load of the original type.
// ptx: ld\.shared
#include "check.h"
__global__ void k(float* out, int a, int b) {
  __shared__ float tile[32];
  tile[a] = 1.f;
  reinterpret_cast<unsigned*>(tile)[b] = 0x40000000;
  *out = tile[a];
}
int main() {
  float* out = zeroed<float>(1);
  k<<<1, 1>>>(out, 3, 3);
  finish();
  return expect(*out, 2);
}
