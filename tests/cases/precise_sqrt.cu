// Must hold: sqrtf is correctly rounded, as on the host.
// ptx: sqrt\.rn\.f32
#include <cmath>
__global__ void k(float* p) { p[threadIdx.x] = sqrtf(p[threadIdx.x]); }
int main() {
  float* p;
  if (cudaMallocManaged(&p, 4096)) return 77;
  for (int i = 0; i < 1024; i++) p[i] = 0.37f * i;
  k<<<1, 1024>>>(p);
  if (cudaGetLastError() || cudaDeviceSynchronize()) return 2;
  for (int i = 0; i < 1024; i++)
    if (p[i] != std::sqrt(0.37f * i)) return 1;
}
