// Must hold: new works in a kernel when extended lambdas are on.
// smoke: --extended-lambda
#include <new>
#include "check.h"
struct Shape { __device__ virtual int sides() { return 3; } };
__global__ void k(int* out) { Shape* s = new Shape; int* p = new int[4]; p[0] = s->sides(); *out = p[0]; delete[] p; delete s; }
int main() {
  int* out = zeroed<int>(1);
  k<<<1, 1>>>(out);
  finish();
  return expect(*out, 3);
}
