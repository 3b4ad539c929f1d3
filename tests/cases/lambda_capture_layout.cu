// Must hold: host and device agree on what a [=] lambda captures, also when the two sides pass a constant differently.
// smoke: --extended-lambda
// ptx: _param_0\+4\]|\.v2\.[bu]32.*_param_0\]
#ifdef __CUDA_ARCH__
__host__ __device__ inline int keep(int x) { return x; }
#else
__host__ __device__ inline int keep(const int& x) { return x; }
#endif
template <class F> __global__ void k(F f) { f(); }
int main() {
  int* p;
  if (cudaMallocHost(&p, 256)) return 77;
  constexpr int base = 5;
  int extra = 40;
  auto f = [=] __host__ __device__() { int b = keep(base); b += extra; *p = b; };
  k<<<1, 1>>>(f);
  if (cudaGetLastError() || cudaDeviceSynchronize()) return 2;
  return *p != 45;
}
