// Must hold: with -fgpu-rdc and -lcudadevrt, a kernel can launch another kernel.
// smoke: -fgpu-rdc
__global__ void child(int* p) { *p += 1; }
__global__ void k(int* p) { child<<<1, 1>>>(p); }
int main() {
  int* p;
  if (cudaMallocManaged(&p, 256)) return 77;
  p[0] = 1;
  k<<<1, 1>>>(p);
  if (cudaGetLastError() || cudaDeviceSynchronize()) return 2;
  return p[0] != 2;
}
