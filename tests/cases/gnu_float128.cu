// Must hold: with -std=gnu++17, libstdc++'s __float128 overloads do not break the device pass.
// smoke: -std=gnu++17
#include <type_traits>
#include <limits>
#include <cmath>
__global__ void k(int* p) { *p = std::is_floating_point<float>::value + std::numeric_limits<char>::digits / 7 + std::abs(*p); }
int main() {
  int* p;
  if (cudaMallocManaged(&p, 256)) return 77;
  p[0] = -5;
  k<<<1, 1>>>(p);
  if (cudaGetLastError() || cudaDeviceSynchronize()) return 2;
  return p[0] != 7;
}
