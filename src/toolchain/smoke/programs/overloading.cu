// Clang's overloading on __host__ and __device__: each side calls its own function.
#include "smoke.h"

__host__ int side() { return 1; }
__device__ int side() { return 2; }
template <class T> __host__ __device__ T scaled(T factor) { return factor * side(); }

__global__ void ask(int* answer) { *answer = scaled(*answer); }

int main() {
  require_gpu();
  int* answer = to_gpu<int>({21});
  ask<<<1, 1>>>(answer);
  expect("device overload", from_gpu(answer, 1)[0], 2 * scaled(21));
}
