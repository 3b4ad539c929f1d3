// Must hold: atomics are relaxed, cover the device, and keep their place among other accesses.
// ptx: atom\S*\.add\.f32
// ptx: atom\S*\.cas[\s\S]*ld\.global
// not ptx: \.sys|fence|acquire
#include "check.h"
__global__ void k(int* p, float* sum) {
  int before = p[1];
  while (atomicCAS(p, 0, 1)) {}
  p[1] += before;
  atomicAdd(sum, 2.f);
  atomicExch(p, 0);
}
int main() {
  int* p = zeroed<int>(16);
  p[1] = 4;
  k<<<1, 1>>>(p, (float*)(p + 2));
  finish();
  return expect(p[1], 8) || expect(*(float*)(p + 2), 2);
}
