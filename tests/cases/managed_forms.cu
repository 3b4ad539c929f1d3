// Must hold: a __managed__ variable is one object by any way of naming it, also from another file.
// smoke: -fgpu-rdc managed_library.cu
#include "check.h"
struct Pair { int first, rest[3]; };
extern __managed__ int shared_count;
static __device__ __managed__ Pair pair = {1, {2, 3, 4}};
template <class T> __managed__ T scaled = 5;
__global__ void k() { pair.rest[2] += shared_count + scaled<int>; }
int main(int count, char**) {
  zeroed<int>(1);
  int& chosen = count > 1 ? pair.first : pair.rest[1];
  chosen = 30, shared_count += 10, scaled<int> *= 20;
  k<<<1, 1>>>();
  finish();
  int copied = 0;
  cudaMemcpyFromSymbol(&copied, shared_count, sizeof copied);
  return expect(pair.rest[1] + pair.rest[2], 151) || expect(copied, 17) || expect((long)&pair.rest[1] - (long)&pair, 8);
}
