// Must hold: what nvcc forgives is forgiven inside macros and templates too, and lines keep their numbers.
#include "check.h"
#define LAUNCH(kernel, ...) kernel << < 1, \
  2 >> > (__VA_ARGS__)
#define LANE(lane) asm("mov.u32 %0, %laneid;" : "=r"(lane))
template <class T> struct Box {
  T value = 3;
  __host__ __device__ T get() const;
};
template <class T> T Box<T>::get() const { return value; }
template <class T> struct Add { template <int N> static __device__ void to(T* a, T* b) { *a = *b + N; } };
template <class T, int N> __device__ void add(T* a) { Add<T>::to<N>(a, a); }
template <class T, int N> __global__ void k(int* p) {
  static __shared__ Box<T> boxes[N][2];
  int lane;
  LANE(lane);
  auto index = threadIdx;
  boxes[index.x][1].value = 10 + lane;
  add<T, 0>(&boxes[index.x][1].value);
  __syncthreads();
  p[index.x++] = [&] { return boxes[1 - lane][1].get(); }();
}
int main() {
  int* p = zeroed<int>(2);
  LAUNCH((k<short, 2>), p);
  finish();
  return expect(p[0], 11) || expect(p[1], 10) || expect(__LINE__, 27);
}
