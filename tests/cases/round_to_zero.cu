// Must hold: conversions with _rz round towards zero.
// smoke: -O2
// ptx: cvt\.rz\.f32\.s32
// ptx: cvt\.rz\.f64\.u64
__global__ void k(long long* p) {
  p[2] = __int2float_rz(p[0]), p[3] = __ull2double_rz(p[1]);
}
int main() {
  long long* p;
  if (cudaMallocManaged(&p, 256)) return 77;
  p[0] = (1 << 30) - 1, p[1] = (1ll << 60) - 1;
  k<<<1, 1>>>(p);
  if (cudaGetLastError() || cudaDeviceSynchronize()) return 2;
  return p[2] != (1 << 30) - 64 || p[3] != (1ll << 60) - 128;
}
