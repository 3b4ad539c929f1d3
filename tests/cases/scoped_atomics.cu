// Must hold: scoped atomics compare unsigned values as unsigned.
// not ptx: (min|max)\.s\d\d
__global__ void k(unsigned long long* p) {
  atomicMin_block(p, ~0ull), atomicMax_system(p + 1, ~0ull);
  atomicMin_system((unsigned*)(p + 2), ~0u), atomicMax_block((unsigned*)(p + 3), ~0u);
}
int main() {
  unsigned long long* p;
  if (cudaMallocManaged(&p, 256)) return 77;
  p[0] = p[1] = p[2] = p[3] = 1;
  k<<<1, 1>>>(p);
  if (cudaGetLastError() || cudaDeviceSynchronize()) return 2;
  return p[0] != 1 || p[1] != ~0ull || p[2] != 1 || p[3] != ~0u;
}
