// Must hold: __int128 converts to and from double in a kernel, and nan() exists there.
#include "check.h"
__global__ void k(double* p, const char* tag) { __int128 wide = p[0]; p[0] = wide * 3; p[1] = nan(tag); }
int main() {
  double* p = zeroed<double>(2);
  p[0] = 5;
  k<<<1, 1>>>(p, zeroed<char>(1));
  finish();
  return expect(p[0], 15) || expect(p[1] != p[1], true);
}
