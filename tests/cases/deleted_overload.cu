// Must hold: a trait sees that a __host__ __device__ function is deleted.
// ptx: , 8;
#include "check.h"
struct Fixed {
  __host__ __device__ friend void swap(Fixed&, Fixed&) = delete;
};
template <class T> __host__ __device__ auto swaps(T& a) -> decltype(swap(a, a), 'y');
__host__ __device__ long swaps(...);
template <class T> struct Answer {
  static constexpr int size = sizeof(swaps(*(T*)0));
};
__global__ void k(int* p) { *p = Answer<Fixed>::size; }
int main() {
  int* p = zeroed<int>(1);
  k<<<1, 1>>>(p);
  finish();
  return expect(*p, 8) || expect(Answer<Fixed>::size, 8);
}
