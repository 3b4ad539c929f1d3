// Must hold: a launch whose chevrons an editor has spaced out is a launch.
#include "check.h"
__global__ void k(int* out) { *out = 7; }
int main() {
  int* out = zeroed<int>(1);
  k << <1, 1 >> > (out);
  finish();
  return expect(*out, 7);
}
