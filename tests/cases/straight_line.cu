// Must hold: addresses that differ by a multiple of one stride are left for ptxas to simplify.
// ptx: mad\.lo\.s32\s+%r\d+, %r\d+, 3,
#include "check.h"
__global__ void k(int* p, int row, int step) { p[row + step] = 1, p[row + 2 * step] = 2, p[row + 3 * step] = 3; }
int main() {
  int* p = zeroed<int>(17);
  k<<<1, 1>>>(p, 1, 5);
  finish();
  return expect(p[6], 1) || expect(p[11], 2) || expect(p[16], 3);
}
