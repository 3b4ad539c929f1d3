// Must hold: with -fgpu-rdc and f_rdc_lib.cu, the host can launch a kernel of that file.
// smoke: -fgpu-rdc f_rdc_lib.cu
#include "check.h"
__global__ void add_bias(int* out);
int main() {
  int* out = zeroed<int>(1);
  add_bias<<<1, 1>>>(out);
  finish();
  return expect(*out, 7);
}
