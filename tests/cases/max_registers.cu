// Must hold: __maxnreg__ limits the kernel's registers.
// ptx: \.maxnreg 32
#include "check.h"
__global__ void __maxnreg__(32) k(float* p, int rounds) {
  float held[60];
  for (int i = 0; i < 60; i++) held[i] = p[i];
  for (int r = 0; r < rounds; r++) {
#pragma unroll
    for (int i = 0; i < 60; i++) held[i] = held[i] * held[(i + 7) % 60] + 1;
  }
  for (int i = 0; i < 60; i++) p[i] = held[i];
}
int main() {
  zeroed<int>(1);
  cudaFuncAttributes made;
  if (cudaFuncGetAttributes(&made, k)) return 2;
  return expect(made.numRegs <= 32, true);
}
