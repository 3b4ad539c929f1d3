// CUB, through its umbrella header: a device-wide sum.
#include <cub/cub.cuh>
#include <numeric>

#include "smoke.h"

int main() {
  require_gpu();
  const int count = 100000;
  std::vector<int> values = scattered(count);
  int *input = to_gpu(values), *sum = to_gpu<int>({0});
  void* scratch = nullptr;
  std::size_t bytes = 0;
  check(cub::DeviceReduce::Sum(scratch, bytes, input, sum, count));
  check(cudaMalloc(&scratch, bytes));
  check(cub::DeviceReduce::Sum(scratch, bytes, input, sum, count));
  expect("sum", from_gpu(sum, 1)[0], std::accumulate(values.begin(), values.end(), 0));
}
