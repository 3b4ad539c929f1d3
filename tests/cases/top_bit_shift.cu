// Must hold: shifting -1 into the sign bit gives a negative number, also when it is widened.
__global__ void k(long* p, int a) {
  int x = -(a > 5);
  p[0] = (int)((unsigned)x << 31);
  p[1] = x;
}
int main() {
  long* p;
  if (cudaMallocHost(&p, 4096)) return 77;
  p[0] = 0;
  k<<<1, 1>>>(p, 6);
  if (cudaGetLastError() || cudaDeviceSynchronize()) return 2;
  return p[0] != -2147483648;
}
