// Must hold: dynamic shared memory is aligned for any vector, also after a static byte.
// ptx: \.extern \.shared \.align 16
#include "check.h"
__global__ void k(int* p) {
  __shared__ volatile char flag;
  extern __shared__ char memory[];
  flag = 1;
  ((int4*)memory)[threadIdx.x] = make_int4(1, 2, 3, p[1]);
  __syncthreads();
  p[0] = ((int4*)memory)[p[1]].z + flag;
}
int main() {
  int* p = zeroed<int>(16);
  k<<<1, 1, 16>>>(p);
  finish();
  return expect(p[0], 4);
}
