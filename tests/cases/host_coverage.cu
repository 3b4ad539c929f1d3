// Must hold: a program built with the host compiler's coverage option links and runs.
// smoke: -Xcompiler --coverage
__global__ void k(int* p) { *p = 5; }
int main() {
  int* p;
  if (cudaMallocHost(&p, 256)) return 77;
  k<<<1, 1>>>(p);
  if (cudaGetLastError() || cudaDeviceSynchronize()) return 2;
  return *p != 5;
}
