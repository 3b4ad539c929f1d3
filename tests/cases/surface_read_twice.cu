// Must hold: a surface read after a write and a barrier sees the write.
// ptx: suld[\s\S]*sust[\s\S]*suld
#include "check.h"
__global__ void k(cudaSurfaceObject_t s, int* out) {
  int before = surf2Dread<int>(s, 0, threadIdx.x);
  __syncthreads();
  surf2Dwrite(5, s, 0, 1 - threadIdx.x);
  __syncthreads();
  out[threadIdx.x] = surf2Dread<int>(s, 0, threadIdx.x) - before;
}
int main() {
  int* out = zeroed<int>(2);
  cudaChannelFormatDesc format = cudaCreateChannelDesc<int>();
  cudaResourceDesc resource{};
  cudaSurfaceObject_t s;
  if (cudaMallocArray(&resource.res.array.array, &format, 4, 4, cudaArraySurfaceLoadStore) || cudaCreateSurfaceObject(&s, &resource) ||
      cudaMemcpy2DToArray(resource.res.array.array, 0, 0, zeroed<int>(16), 16, 16, 4, cudaMemcpyDefault)) return 2;
  k<<<1, 2>>>(s, out);
  finish();
  return expect(out[0], 5);
}
