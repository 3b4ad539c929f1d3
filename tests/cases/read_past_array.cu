// Must hold: a read past a local array, whose value is discarded, changes nothing.
// ptx: \b99;
#include "check.h"
__global__ void k(int* p) {
  int values[4] = {p[8], p[9], p[10], p[11]};
  for (int i = 0; i < 4; i++) {
    int next = values[i + 1];
    p[i] = i < 3 ? next : 99;
  }
}
int main() {
  int* p = zeroed<int>(16);
  k<<<1, 1>>>(p);
  finish();
  return expect(p[3], 99);
}
