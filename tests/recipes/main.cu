// Exits with 0 when right, 1 when wrong, 2 on a CUDA error and 77 with no GPU.
#include <cuda_runtime.h>

extern __device__ int bias;
__device__ int triple(int value);

__global__ void apply(int* value) { *value = triple(*value) + bias; }

int main() {
  int* value;
  if (cudaMallocManaged(&value, sizeof *value)) return 77;
  *value = 5;
  apply<<<1, 1>>>(value);
  if (cudaGetLastError() || cudaDeviceSynchronize()) return 2;
  return *value != 22;
}
