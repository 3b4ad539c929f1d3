// Must hold: a branch on an unset value takes one side, and what follows still runs.
__global__ void k(int* p) {
  int unset;
  if (unset) p[0] = 1;
  else p[1] = 1;
  p[2] = 3;
}
int main() {
  int* p;
  if (cudaMallocHost(&p, 4096)) return 77;
  p[0] = p[1] = p[2] = 0;
  k<<<1, 1>>>(p);
  if (cudaGetLastError() || cudaDeviceSynchronize()) return 2;
  return p[2] != 3;
}
