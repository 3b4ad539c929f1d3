// Must hold: a bool whose byte is neither 0 nor 1 is true.
__global__ void k(int* p, const bool* flags) { p[0] = flags[0] ? 5 : 9, p[1] = !flags[1]; }
int main() {
  int* p;
  if (cudaMallocHost(&p, 4096)) return 77;
  p[2] = 0xff02;
  k<<<1, 1>>>(p, (bool*)(p + 2));
  if (cudaGetLastError() || cudaDeviceSynchronize()) return 2;
  return p[0] != 5 || p[1] != 0;
}
