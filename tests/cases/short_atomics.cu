// Must hold: atomicCAS works on 16 bits, in global and in shared memory.
// ptx: atom\S*\.cas\.b16
__global__ void k(unsigned short* p) {
  __shared__ unsigned short local;
  local = 3;
  p[1] = atomicCAS(p, 1, 2) + atomicCAS(p, 1, 9) + atomicCAS(&local, 3, 40) + atomicCAS(&local, 3, 9);
}
int main() {
  unsigned short* p;
  if (cudaMallocManaged(&p, 256)) return 77;
  p[0] = 1;
  k<<<1, 1>>>(p);
  if (cudaGetLastError() || cudaDeviceSynchronize()) return 2;
  return p[0] != 2 || p[1] != 1 + 2 + 3 + 40;
}
