// Must hold: the absolute value of the least int is that int, also inside the math library.
__global__ void k(int* p) { p[0] = abs(p[2]) < 0, p[1] = ldexpf(3, -2147483647 - 1); }
int main() {
  int* p;
  if (cudaMallocHost(&p, 4096)) return 77;
  p[0] = 0, p[1] = 1, p[2] = -2147483647 - 1;
  k<<<1, 1>>>(p);
  if (cudaGetLastError() || cudaDeviceSynchronize()) return 2;
  return p[0] != 1 || p[1] != 0;
}
