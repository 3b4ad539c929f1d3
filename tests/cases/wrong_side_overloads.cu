// Must hold: a __host__ __device__ template that only the host runs may make a call that is ambiguous on the device.
#include "check.h"
__device__ int pick(long) { return 1; }
__device__ int pick(unsigned) { return 2; }
__host__ __device__ int pick(const char*) { return 4; }
int pick(int) { return 3; }
#pragma nv_exec_check_disable
template <class T> __host__ __device__ int call(T x) { return pick(x); }
int main() { return expect(call(0), 3); }
