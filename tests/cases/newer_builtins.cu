// Must hold: the builtins that CUDA 12.8 documents exist: scoped atomics, byte swaps and 128-bit atomics.
// smoke: -arch=sm_90
// from CUDA: 12.8
#include "check.h"
struct alignas(16) Wide { long long a, b; };
__global__ void k(unsigned* out, Wide* wide) {
  __nv_atomic_fetch_add(out, __nv_bswap32(0x01000000u), __NV_ATOMIC_RELAXED, __NV_THREAD_SCOPE_DEVICE);
  atomicExch(wide, Wide{1, 2});
}
int main() {
  unsigned* out = zeroed<unsigned>(1);
  Wide* wide = zeroed<Wide>(1);
  k<<<1, 8>>>(out, wide);
  finish();
  return expect(*out + wide->b, 10);
}
