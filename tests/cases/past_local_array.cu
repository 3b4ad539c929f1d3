// Must hold: reading one element past a local array does no harm if the value is not used.
__global__ void k(int* p) {
  int a[4] = {p[0], p[1], p[2], p[3]};
#pragma unroll
  for (int i = 0; i < 4; i++) {
    int next = a[i + 1];
    p[4 + i] = i < 3 ? next : 0;
  }
}
int main() {
  int* p;
  if (cudaMallocHost(&p, 4096)) return 77;
  for (int i = 0; i < 8; i++) p[i] = i;
  k<<<1, 1>>>(p);
  if (cudaGetLastError() || cudaDeviceSynchronize()) return 2;
  return p[4] != 1 || p[6] != 3 || p[7] != 0;
}
