// Relocatable device code: a kernel uses a function and a variable of another file.
// smoke: -fgpu-rdc relocatable_library.cu
#include "smoke.h"

extern __device__ int bias;
__host__ __device__ int triple(int value);

__global__ void apply(int* value) { *value = triple(*value) + bias; }

int main() {
  require_gpu();
  int* value = to_gpu<int>({5});
  apply<<<1, 1>>>(value);
  expect("call across files", from_gpu(value, 1)[0], triple(5) + 7);
}
