// Must hold: the absolute value of the least short is negative again once it is made a short.
__global__ void k(int* p, const short* s) { p[0] = (short)abs(*s); }
int main() {
  int* p;
  if (cudaMallocHost(&p, 4096)) return 77;
  p[1] = 0x8000;
  k<<<1, 1>>>(p, (short*)(p + 1));
  if (cudaGetLastError() || cudaDeviceSynchronize()) return 2;
  return p[0] != -32768;
}
