// Must hold: a float that does not fit a narrow integer is converted to 32 bits and then cut short, and
// constants that fit no integer saturate.
__global__ void k(int* p, float a, float b) {
  p[0] = (unsigned char)a;
  p[1] = (short)b;
  p[2] = __float2int_rz(1e20f);
}
int main() {
  int* p;
  if (cudaMallocHost(&p, 4096)) return 77;
  p[2] = 0;
  k<<<1, 1>>>(p, 300, 40000);
  if (cudaGetLastError() || cudaDeviceSynchronize()) return 2;
  return p[0] != 44 || p[1] != -25536 || p[2] != 0x7fffffff;
}
