// Must hold: __mul24 gives the low 32 bits of its product, also when the result is widened.
// smoke: -O2
// ptx: mul\.lo\.s32[^}]*cvt\.s64\.s32
__global__ void k(long long* p) {
  p[1] = __mul24(p[0], p[0]);
}
int main() {
  long long* p;
  if (cudaMallocManaged(&p, 256)) return 77;
  p[0] = 0x7f7f80;
  k<<<1, 1>>>(p);
  if (cudaGetLastError() || cudaDeviceSynchronize()) return 2;
  return p[1] != (int)(p[0] * p[0]);
}
