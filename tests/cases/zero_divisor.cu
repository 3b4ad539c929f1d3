// Must hold: dividing by zero does not remove a later test of the divisor.
__global__ void k(int* p) {
  int quotient = p[1] / p[2];
  p[0] = p[2] ? quotient : 7;
}
int main() {
  int* p;
  if (cudaMallocHost(&p, 4096)) return 77;
  p[1] = 5, p[2] = 0;
  k<<<1, 1>>>(p);
  if (cudaGetLastError() || cudaDeviceSynchronize()) return 2;
  return p[0] != 7;
}
