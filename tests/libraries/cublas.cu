// Must hold: cuBLAS multiplies two matrices that a kernel has filled.
// smoke: -lcublas
#include <cublas_v2.h>
constexpr int N = 64;
__global__ void fill(float* p) { p[blockIdx.x * N + threadIdx.x] = (blockIdx.x * 3 + threadIdx.x) % 7; }
int main() {
  float *a, one = 1, zero = 0;
  cublasHandle_t handle;
  if (cudaMallocManaged(&a, 3 * N * N * sizeof *a) || cublasCreate(&handle)) return 77;
  float *b = a + N * N, *c = b + N * N;
  fill<<<2 * N, N>>>(a);
  if (cublasSgemm(handle, CUBLAS_OP_N, CUBLAS_OP_N, N, N, N, &one, a, N, b, N, &zero, c, N)) return 2;
  if (cudaGetLastError() || cudaDeviceSynchronize()) return 2;
  for (int i = 0; i < N * N; i++) {
    float want = 0;
    for (int k = 0; k < N; k++) want += a[k * N + i % N] * b[i / N * N + k];
    if (c[i] != want) return 1;
  }
  return c[0] == 0;
}
