// Must hold: the standard library's checked types work in a kernel, with its assertions on.
// smoke: -std=c++20 -D_GLIBCXX_ASSERTIONS
// smoke: --expt-relaxed-constexpr
#include <algorithm>
#include <array>
#include <optional>
#include <span>
#include <string_view>
#include <tuple>
#include <variant>
__global__ void k(int* p) {
  std::array<int, 3> array{{2, 40, 9}};
  std::span<int> span(array);
  std::optional<int> optional(array.at(*p));
  std::string_view text("kernel", 6);
  std::variant<int, float> variant(span[2]);
  *p = std::clamp(*optional, 0, 10) + optional.value() + span.subspan(*p).back() + std::get<int>(variant) +
       text.substr(*p).size() + (text[*p] == 'e') + array[0] + std::get<0>(std::tuple<int>(array.front()));
}
int main() {
  int* p;
  if (cudaMallocManaged(&p, 256)) return 77;
  *p = 1;
  k<<<1, 1>>>(p);
  if (cudaGetLastError() || cudaDeviceSynchronize()) return 2;
  return *p != 10 + 40 + 9 + 9 + 5 + 1 + 2 + 2;
}
