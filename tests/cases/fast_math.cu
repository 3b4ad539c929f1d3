// Must hold: with nvcc's fast math, functions become their intrinsics, and a NaN is still one.
// smoke: --use_fast_math
// ptx: ex2\.approx
// not ptx: fma\.rm|__local_depot
__global__ void k(int* wrong, float nan) {
  float x = 0.37f * threadIdx.x + 0.1f, y = x / 9;
  if (expf(y) != __expf(y) || exp10f(y) != __exp10f(y) || log10f(x) != __log10f(x) || logf(x) != __logf(x) ||
      powf(x, 1.7f) != __powf(x, 1.7f) || tanf(x) != __tanf(x) || sinf(x) != __sinf(x) || nan == nan)
    *wrong = 1;
}
int main() {
  int* p;
  if (cudaMallocManaged(&p, 256)) return 77;
  *p = 0;
  k<<<1, 256>>>(p, __builtin_nanf(""));
  if (cudaGetLastError() || cudaDeviceSynchronize()) return 2;
  return *p;
}
