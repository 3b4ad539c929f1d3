// Must hold: math functions that take a square root take the correctly rounded one.
// not ptx: sqrt\.approx
__global__ void k(float* p) { p[0] = norm3df(p[1], p[1], p[1]); }
int main() {
  float* p;
  if (cudaMallocHost(&p, 4096)) return 77;
  p[1] = 2.5f;
  k<<<1, 1>>>(p);
  if (cudaGetLastError() || cudaDeviceSynchronize()) return 2;
  return p[0] != 4.330127239227295f;
}
