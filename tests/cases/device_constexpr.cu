// Must hold: host code can read a constexpr __device__ variable, whether or not a kernel does.
#include <cstdio>
struct Pair {
  double values[2];
  __host__ __device__ constexpr double operator[](int i) const { return values[i]; }
};
__device__ static constexpr Pair both{{10, 20}};
__device__ static constexpr Pair only_host{{1, 2}};
__host__ __device__ constexpr double shared(int i) { return both[i]; }
__host__ __device__ constexpr double other(int i) { return only_host[i]; }
__global__ void k(double* p, int i) { *p = shared(i); }
int main(int one, char**) { return shared(one) + other(one) != 22; }
