// Must hold: a local array keeps its values just after its scope ends.
__global__ void k(int* p) {
  int* q;
  {
    int a[2] = {p[1], p[2]};
    q = a;
  }
  p[0] = q[p[3]];
}
int main() {
  int* p;
  if (cudaMallocHost(&p, 4096)) return 77;
  p[0] = 0, p[1] = 4, p[2] = 5, p[3] = 1;
  k<<<1, 1>>>(p);
  if (cudaGetLastError() || cudaDeviceSynchronize()) return 2;
  return p[0] != 5;
}
