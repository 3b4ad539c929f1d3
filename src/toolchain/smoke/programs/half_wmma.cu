// Half precision and tensor cores: the square of a 16 x 16 matrix.
#include <cuda_bf16.h>
#include <cuda_fp16.h>
#include <mma.h>

#include "smoke.h"

__global__ void square(const float* matrix, float* product) {
  __shared__ __align__(32) __half cells[256];
  for (int i = threadIdx.x; i < 256; i += 32)
    cells[i] = __float2half(__bfloat162float(__float2bfloat16(matrix[i])));
  __syncthreads();
#if !defined(__CUDA_ARCH__) || __CUDA_ARCH__ >= 700
  using namespace nvcuda::wmma;
  fragment<matrix_a, 16, 16, 16, __half, row_major> a;
  fragment<matrix_b, 16, 16, 16, __half, row_major> b;
  fragment<accumulator, 16, 16, 16, float> c;
  fill_fragment(c, 0.f);
  load_matrix_sync(a, cells, 16);
  load_matrix_sync(b, cells, 16);
  mma_sync(c, a, b, c);
  store_matrix_sync(product, c, 16, mem_row_major);
#else  // Older GPUs have no tensor cores.
  for (int i = threadIdx.x; i < 256; i += 32)
    for (int k = 0; k < 16; k++)
      product[i] += __half2float(cells[i / 16 * 16 + k]) * __half2float(cells[k * 16 + i % 16]);
#endif
}

int main() {
  require_gpu();
  std::vector<float> matrix;
  for (int value : scattered(256)) matrix.push_back(value % 16 - 8);
  float* product = to_gpu(std::vector<float>(256));
  square<<<1, 32>>>(to_gpu(matrix), product);
  std::vector<float> got = from_gpu(product, 256);
  for (int i = 0; i < 256; i++) {
    float cell = 0;
    for (int k = 0; k < 16; k++) cell += matrix[i / 16 * 16 + k] * matrix[k * 16 + i % 16];
    expect("matrix product", got[i], cell);
  }
}
