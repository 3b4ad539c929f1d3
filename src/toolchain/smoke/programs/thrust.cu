// Thrust: sort, vectorised lower_bound, and zip iterators.
#include <algorithm>
#include <thrust/binary_search.h>
#include <thrust/device_ptr.h>
#include <thrust/execution_policy.h>
#include <thrust/iterator/zip_iterator.h>
#include <thrust/sort.h>
#include <thrust/transform.h>
#include <thrust/tuple.h>

#include "smoke.h"

struct Add {
  template <class Pair> __host__ __device__ int operator()(const Pair& pair) const {
    return thrust::get<0>(pair) + thrust::get<1>(pair);
  }
};

int main() {
  require_gpu();
  const int count = 5000;
  std::vector<int> queries = scattered(count), sorted = queries;
  int *keys = to_gpu(queries), *wanted = to_gpu(queries), *places = to_gpu(queries), *sums = to_gpu(queries);
  thrust::sort(thrust::device, keys, keys + count);
  thrust::lower_bound(thrust::device, keys, keys + count, wanted, wanted + count, places);
  auto pairs = thrust::make_zip_iterator(thrust::make_tuple(keys, places));
  thrust::transform(thrust::device, pairs, pairs + count, sums, Add{});

  std::sort(sorted.begin(), sorted.end());
  std::vector<int> got = from_gpu(sums, count);
  for (int i = 0; i < count; i++) {
    auto place = std::lower_bound(sorted.begin(), sorted.end(), queries[i]) - sorted.begin();
    expect("sorted key + lower bound", got[i], sorted[i] + place);
  }
}
