// Must hold: in host code, a product that overflows wraps, as in NVIDIA's simpleOccupancy sample.
// smoke: -O2
#include <cstdio>
#include <vector>
__attribute__((noinline)) int check(const int* squares, int count) {
  for (int i = 0; i < count; i++)
    if (squares[i] != i * i) return std::printf("element %d is not %d\n", i, i * i);
  return 0;
}
int main() {
  std::vector<int> squares(1000000);
  for (unsigned i = 0; i < squares.size(); i++) squares[i] = i * i;
  return check(squares.data(), squares.size()) != 0;
}
