// Must hold under `nvcc`: code that knows no other CUDA compiler, and asks for it by name, gets its barrier.
// ptx: (bar|barrier)\.sync
#include "check.h"

#if defined(__NVCC__) || defined(__HIPCC__)
#define SYNCHRONISE() __syncthreads()
#else
#define SYNCHRONISE()
#endif

__global__ void k(int* out) {
  out[threadIdx.x] = 1;
  SYNCHRONISE();
  out[threadIdx.x] += 6;
}
int main() {
  int* out = zeroed<int>(64);
  k<<<1, 64>>>(out);
  finish();
  return expect(out[63], 7);
}
