// Must hold: a __managed__ array is one object, which the host may touch before any other CUDA call.
// ptx: \.attribute\(\.managed\)
#include "check.h"
__managed__ int counts[2] = {3, 4};
__global__ void k() { counts[1] += counts[0]; }
int main() {
  int devices = 0;
  if (cudaGetDeviceCount(&devices) || !devices) return 77;
  counts[0] = 10;
  k<<<1, 1>>>();
  finish();
  return expect(counts[1], 14);
}
