// Must hold: a hardening option given to the host compiler does not reach the device pass.
// smoke: -Xcompiler -fcf-protection=full
__global__ void k(int* p) { *p = 5; }
int main() {
  int* p;
  if (cudaMallocHost(&p, 256)) return 77;
  k<<<1, 1>>>(p);
  if (cudaGetLastError() || cudaDeviceSynchronize()) return 2;
  return *p != 5;
}
