// Must hold: all threads see one __grid_constant__ parameter, not a local copy each. Tensor maps depend on it.
// ptx: cvta\.param
// not ptx: __local_depot
#include "check.h"
struct Table { int v[16]; };
__device__ __noinline__ int is_local(const void* p) { return __isLocal(p); }
__global__ void k(const __grid_constant__ Table table, int* out) { *out = is_local(&table); }
int main() {
  int* out = zeroed<int>(1);
  k<<<1, 1>>>(Table{}, out);
  finish();
  return expect(*out, 0);
}
