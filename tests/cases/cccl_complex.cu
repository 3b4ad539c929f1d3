// Must hold: libcu++'s complex numbers work in a kernel.
#include <cuda/std/complex>
__global__ void k(float* p) { p[0] = (cuda::std::complex<float>(p[0], 2) * cuda::std::complex<float>(3, 4)).imag(); }
int main() {
  float* p;
  if (cudaMallocManaged(&p, 256)) return 77;
  p[0] = 1;
  k<<<1, 1>>>(p);
  if (cudaGetLastError() || cudaDeviceSynchronize()) return 2;
  return p[0] != 10;
}
