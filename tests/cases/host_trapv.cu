// Must hold: -ftrapv given to the host compiler puts no overflow trap in a kernel.
// smoke: -Xcompiler -ftrapv
// not ptx: trap;
__global__ void k(int* p) { p[2] = p[0] + p[1]; }
int main() {
  int* p;
  if (cudaMallocHost(&p, 256)) return 77;
  p[0] = 0x7fffffff;
  p[1] = 1;
  k<<<1, 1>>>(p);
  if (cudaGetLastError() || cudaDeviceSynchronize()) return 2;
  return p[2] != -0x7fffffff - 1;
}
