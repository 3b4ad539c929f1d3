// Must hold: a plain lambda that only one pass sees does not change which device lambda a launch runs.
// smoke: --extended-lambda
// ptx: \.entry \S*UlvE1_
#include "check.h"
template <class F> __global__ void apply(F f, int* out) { *out = f(); }
int main() {
  int* out = zeroed<int>(2);
#ifndef __CUDA_ARCH__
  auto log = [] { std::puts("launching"); };
  log();
#endif
  apply<<<1, 1>>>([] __device__() { return 1; }, out);
  finish();
  if (expect(out[0], 1)) return 1;
  apply<<<1, 1>>>([] __device__() { return 2; }, out + 1);
  finish();
  return expect(out[1], 2);
}
