// Must hold: a struct has one layout on the host and on the device.
// ptx: \+16\], 
#include <cstddef>
#include "check.h"
struct Slot { char tag; alignas(std::max_align_t) int value; };
__global__ void k(Slot* slot) { slot->value = 7; }
int main() {
  Slot* slot = zeroed<Slot>(1);
  k<<<1, 1>>>(slot);
  finish();
  return expect(slot->value, 7);
}
