// Must hold: a half2 can be reset with empty braces.
#include <cuda_fp16.h>
#include "check.h"
__global__ void k(half2* p) { *p = {}; }
int main() {
  int* p = zeroed<int>(1);
  *p = 5;
  k<<<1, 1>>>(reinterpret_cast<half2*>(p));
  finish();
  return expect(*p, 0);
}
