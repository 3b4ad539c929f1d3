// A CUTLASS GEMM on tensor cores, checked against the CPU. Prints as kernels.cu does.
#include <cutlass/gemm/device/gemm.h>

#include "timing.h"

using Half = cutlass::half_t;
using Rows = cutlass::layout::RowMajor;
using Columns = cutlass::layout::ColumnMajor;
using Gemm = cutlass::gemm::device::Gemm<Half, Rows, Half, Columns, float, Rows, float,
                                         cutlass::arch::OpClassTensorOp, cutlass::arch::Sm80>;

int main() {
  constexpr int n = 4096;
  auto left = [](int i) { return Half(i % 7 - 3); };
  auto right = [](int i) { return Half(i % 5 - 2); };
  Half *a = filled(n * n, left), *b = filled(n * n, right);
  float* c = filled(n * n, [](int) { return 0.f; });
  measure("CUTLASS GEMM", c, [&] {
    if (Gemm()({{n, n, n}, {a, n}, {b, n}, {c, n}, {c, n}, {1, 0}}) != cutlass::Status::kSuccess) std::exit(2);
  });
  std::vector<float> got = fetched(c, n * n);
  for (int i = 0; i < n * n; i += 10007) {
    float want = 0;
    for (int k = 0; k < n; k++) want += float(left(i / n * n + k)) * float(right(i % n * n + k));
    if (got[i] != want) return std::printf("element %d is %g, not %g\n", i, got[i], want), 1;
  }
}
