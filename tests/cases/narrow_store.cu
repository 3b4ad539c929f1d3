// Must hold: storing some of a floating-point number's bits stores those bits, not its value.
__global__ void k(int* p, float f, double d) {
  f += 1, d += 1;
  memcpy((char*)p, &f, sizeof f);
  p[1] = __double_as_longlong(d);
}
int main() {
  int* p;
  if (cudaMallocHost(&p, 4096)) return 77;
  p[0] = p[1] = -1;
  k<<<1, 1>>>(p, 2, 4);
  if (cudaGetLastError() || cudaDeviceSynchronize()) return 2;
  return p[0] != 0x40400000 || p[1] != 0;
}
