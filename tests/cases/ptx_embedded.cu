// Must hold: a binary built for sm_75 only still runs on a newer GPU, which needs PTX in the fat binary.
// smoke: --offload-arch=sm_75
__global__ void k(int* p) { *p += 1; }
int main() {
  int* p;
  if (cudaMallocManaged(&p, 256)) return 77;
  p[0] = 1;
  k<<<1, 1>>>(p);
  if (cudaGetLastError() || cudaDeviceSynchronize()) return 2;
  return p[0] != 2;
}
