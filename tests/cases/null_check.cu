// Must hold: a test for null stays, also of `this` and of the address of a reference.
// smoke: -w
// ptx: \b77\b
#include "check.h"
struct Node {
  int value;
  __device__ __noinline__ int get() { return this ? value : 77; }
};
__global__ void k(int* p, Node* node) { *p = node->get(); }
int main() {
  int* p = zeroed<int>(16);
  k<<<1, 1>>>(p, nullptr);
  finish();
  return expect(*p, 77);
}
