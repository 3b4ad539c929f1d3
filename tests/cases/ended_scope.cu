// Must hold: a local array keeps its values after its block.
// smoke: -w
// ptx: \b41\b
#include "check.h"
__global__ void k(int* p) {
  int* kept;
  {
    int values[2] = {p[1], 41};
    kept = values;
  }
  p[0] = kept[p[2]];
}
int main() {
  int* p = zeroed<int>(16);
  p[2] = 1;
  k<<<1, 1>>>(p);
  finish();
  return expect(p[0], 41);
}
