// Must hold: std::min and std::max of two equal values give the first.
// ptx: \b111;
// smoke: --expt-relaxed-constexpr
#include <algorithm>
__global__ void k(int* p) { p[2] = &std::min(p[0], p[1]) == p && &std::max(p[0], p[1]) == p; }
__global__ void known(int* p) { int a = 4, b = 4; *p = &std::min(a, b) == &a ? 111 : 222; }
int main() {
  int* p;
  if (cudaMallocManaged(&p, 256)) return 77;
  p[0] = p[1] = 4;
  k<<<1, 1>>>(p);
  if (cudaGetLastError() || cudaDeviceSynchronize()) return 2;
  return p[2] != 1;
}
