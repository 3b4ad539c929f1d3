// Must hold: a reference is not read before the test that guards the read.
// ptx: bra[^}]*ld(\.global)?\.[bu]32
// ptx: and\.b64.*, 15;
#include "check.h"
__device__ __noinline__ int pick(const int& value, bool use) { return use ? value : 7; }
__global__ void k(int* p, int* q) { *p = pick(*q, q != nullptr); }
__global__ void low_bits(long* p, float4* q) { *p = [](float4& v) { return (long)&v & 15; }(*q); }
int main() {
  int* p = zeroed<int>(16);
  k<<<1, 1>>>(p, nullptr);
  finish();
  return expect(*p, 7);
}
