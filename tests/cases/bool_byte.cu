// Must hold: any byte but zero is a true bool.
// ptx: setp\.(eq|ne)\.[bs]16.*, 0;
// not ptx: and\.b16
#include "check.h"
__global__ void k(int* p, const bool* flags) { p[0] = flags[0] ? 11 : 22, p[1] = !flags[1] ? 11 : 22; }
int main() {
  int* p = zeroed<int>(16);
  p[4] = 0xff02;
  k<<<1, 1>>>(p, (bool*)(p + 4));
  finish();
  return expect(p[0], 11) || expect(p[1], 22);
}
