// Cooperative groups: a sum and a maximum over each tile of a block.
#include <algorithm>
#include <cooperative_groups.h>
#include <cooperative_groups/reduce.h>
#include <numeric>

#include "smoke.h"

namespace cg = cooperative_groups;

__global__ void reduce_tiles(const int* values, int* results) {
  auto tile = cg::tiled_partition<32>(cg::this_thread_block());
  int sum = cg::reduce(tile, values[threadIdx.x], cg::plus<int>());
  int most = cg::reduce(tile, values[threadIdx.x], cg::greater<int>());
  if (tile.thread_rank() == 0) {
    results[2 * tile.meta_group_rank()] = sum;
    results[2 * tile.meta_group_rank() + 1] = most;
  }
}

int main() {
  require_gpu();
  std::vector<int> values = scattered(128);
  int* results = to_gpu(std::vector<int>(8));
  reduce_tiles<<<1, 128>>>(to_gpu(values), results);
  std::vector<int> got = from_gpu(results, 8);
  for (int tile = 0; tile < 4; tile++) {
    auto first = values.begin() + 32 * tile;
    expect("tile sum", got[2 * tile], std::accumulate(first, first + 32, 0));
    expect("tile maximum", got[2 * tile + 1], *std::max_element(first, first + 32));
  }
}
