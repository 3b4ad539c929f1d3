// Must hold: __tanhf exists wherever nvcc has it.
// from CUDA: 12.8
// ptx: tanh\.approx
__global__ void k(float* p) {
#if CUDART_VERSION >= 12080
  *p = __tanhf(*p);
#else
  *p = tanhf(*p);
#endif
}
int main() {
  float* p;
  if (cudaMallocManaged(&p, 256)) return 77;
  *p = 0.5f;
  k<<<1, 1>>>(p);
  if (cudaGetLastError() || cudaDeviceSynchronize()) return 2;
  return !(*p > 0.461f && *p < 0.463f);
}
