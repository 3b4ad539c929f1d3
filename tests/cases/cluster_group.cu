// Must hold: cooperative groups can read another block's shared memory in a cluster.
// smoke: --offload-arch=sm_90
#include <cooperative_groups.h>
__global__ void k(int* p) {
  __shared__ int mine;
  auto cluster = cooperative_groups::this_cluster();
  mine = 10 + cluster.block_rank();
  cluster.sync();
  p[cluster.block_rank()] = *cluster.map_shared_rank(&mine, 1 - cluster.block_rank());
  cluster.sync();
}
int main() {
  int* p;
  if (cudaMallocManaged(&p, 256)) return 77;
  cudaLaunchAttribute pairs{cudaLaunchAttributeClusterDimension};
  pairs.val.clusterDim = {2, 1, 1};
  cudaLaunchConfig_t launch{dim3(2), dim3(1), 0, nullptr, &pairs, 1};
  if (cudaLaunchKernelEx(&launch, k, p) || cudaDeviceSynchronize()) return 2;
  return p[0] != 11 || p[1] != 10;
}
