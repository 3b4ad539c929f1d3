// Must hold: as cuda_barrier, in an order of attributes that clang 18 to 20 accept too.
#include <cuda/barrier>
__global__ void k(int* p) {
  alignas(8) __shared__ char raw[sizeof(cuda::barrier<cuda::thread_scope_block>)];
  auto* bar = reinterpret_cast<cuda::barrier<cuda::thread_scope_block>*>(raw);
  if (threadIdx.x == 0) init(bar, blockDim.x);
  __syncthreads();
  atomicAdd(p, 1);
  bar->arrive_and_wait();
}
int main() {
  int* p;
  if (cudaMallocManaged(&p, 256)) return 77;
  p[0] = 0;
  k<<<1, 32>>>(p);
  if (cudaGetLastError() || cudaDeviceSynchronize()) return 2;
  return p[0] != 32;
}
