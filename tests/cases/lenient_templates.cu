// Must hold: C++ that nvcc takes and clang does not: no `template` keyword in a dependent call, `this` in a constant,
// a member of a dependent base, and a vector in a constexpr template.
#include <vector>
#include "check.h"
template <int N> struct Tile {
  static constexpr bool wide = N > 2;
  template <int I> static __device__ int plus(int x) { return x + I; }
  __device__ int width() const { if constexpr (this->wide) return N; else return 0; }
};
template <class T> struct Adder {
  template <int I> __device__ int operator()(T x) const { return x + I; }
  template <int I> __device__ int twice(T x) const { return 2 * x + I; }
};
template <class T> struct Holder {
  Adder<T> adder;
  __device__ static constexpr int one() { return 1; }
  __device__ int sum(T x) const;
  constexpr int size() const { std::vector<int> three(3); return three.size(); }
};
template <class T> __device__ int Holder<T>::sum(T x) const { return adder.twice<one()>(x) + this->adder.operator()<2>(x); }
template <class T> struct Base { __device__ T same(T x) const { return x; } };
template <class T> struct Derived : Base<T> { __device__ T get(T x) const { return same(x); } };
template <int N> __global__ void k(int* out) { *out = Tile<N>::plus<1>(Derived<int>{}.get(N)) + Tile<N>{}.width() + Holder<int>{}.sum(4); }
int main() {
  int* out = zeroed<int>(1);
  k<3><<<1, 1>>>(out);
  finish();
  return expect(*out + Holder<int>{}.size(), 25);
}
