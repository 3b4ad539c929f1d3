// Must hold: as with nvcc, `#pragma unroll` does not make thousands of matrix products, over which ptxas takes minutes.
// ptx: (?s)wmma\.mma.*\bbra\b
#include <mma.h>

#include "check.h"
using namespace nvcuda::wmma;
__global__ void k(const half* ones, float* sums) {
  fragment<matrix_a, 16, 16, 16, half, row_major> a;
  fragment<matrix_b, 16, 16, 16, half, row_major> b;
  fragment<accumulator, 16, 16, 16, float> sum;
  fill_fragment(sum, 0);
#pragma unroll
  for (int i = 0; i < 1024; i++) {
    load_matrix_sync(a, ones + i % 2 * 256, 16), load_matrix_sync(b, ones, 16);
    mma_sync(sum, a, b, sum);
  }
  store_matrix_sync(sums, sum, 16, mem_row_major);
}
int main() {
  half* ones = zeroed<half>(512);
  float* sums = zeroed<float>(256);
  for (int i = 0; i < 512; i++) ones[i] = __float2half(1);
  k<<<1, 32>>>(ones, sums);
  finish();
  return expect(sums[255], 16 * 1024);
}
