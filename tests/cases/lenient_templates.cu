// Must hold: C++ that nvcc takes and clang does not: no `template` keyword in a dependent call, and `this` in a constant.
#include "check.h"
template <int N> struct Tile {
  static constexpr bool wide = N > 2;
  template <int I> static __device__ int plus(int x) { return x + I; }
  __device__ int width() const { if constexpr (this->wide) return N; else return 0; }
};
template <int N> __global__ void k(int* out) { *out = Tile<N>::plus<1>(N) + Tile<N>{}.width(); }
int main() {
  int* out = zeroed<int>(1);
  k<3><<<1, 1>>>(out);
  finish();
  return expect(*out, 7);
}
