// Must hold: a __shared__ variable may have a type with a constructor, which is not run.
// smoke: --expt-relaxed-constexpr
#include <utility>
#include "check.h"
__global__ void k(int* out) {
  __shared__ dim3 extent;
  __shared__ std::pair<int, float> best[4];
  if (threadIdx.x == 0) extent.x = 3, best[1].first = 4;
  __syncthreads();
  out[threadIdx.x] = extent.x + best[1].first;
}
int main() {
  int* out = zeroed<int>(64);
  k<<<1, 64>>>(out);
  finish();
  return expect(out[63], 7);
}
