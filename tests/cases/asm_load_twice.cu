// Must hold: an asm load without `volatile` is done again after a barrier.
// ptx: ld\.global\.cg[\s\S]*bar[\s\S]*ld\.global\.cg
#include "check.h"
static __device__ int load(const int* p) { int v; asm("ld.global.cg.s32 %0, [%1];" : "=r"(v) : "l"(p)); return v; }
__global__ void k(int* cell, int* out) {
  int before = load(cell + threadIdx.x);
  __syncthreads();
  cell[1 - threadIdx.x] = before + 5;
  __syncthreads();
  out[threadIdx.x] = load(cell + threadIdx.x) - before;
}
int main() {
  int *cell = zeroed<int>(2), *out = zeroed<int>(2);
  k<<<1, 2>>>(cell, out);
  finish();
  return expect(out[0], 5);
}
