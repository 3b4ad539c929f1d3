// Must hold: with -std=c++26, clang's device placement new does not clash with the library's constexpr one.
// smoke: -std=c++26
// nvcc: it has no C++26.
#include <new>
__global__ void k(int* p) { new (p) int(3); }
int main() {
  int* p;
  if (cudaMallocManaged(&p, 256)) return 77;
  p[0] = 0;
  k<<<1, 1>>>(p);
  if (cudaGetLastError() || cudaDeviceSynchronize()) return 2;
  return p[0] != 3;
}
