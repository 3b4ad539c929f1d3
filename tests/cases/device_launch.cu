// Must hold: with -fgpu-rdc and -lcudadevrt, a kernel can launch kernels of its own file and of another.
// smoke: -fgpu-rdc f_rdc_lib.cu
__global__ void child(int* p) { *p += 1; }
__global__ void add_bias(int* p);
__global__ void k(int* p) { child<<<1, 1>>>(p), add_bias<<<1, 1>>>(p + 1); }
int main() {
  int* p;
  if (cudaMallocManaged(&p, 256)) return 77;
  p[0] = p[1] = 1;
  k<<<1, 1>>>(p);
  if (cudaGetLastError() || cudaDeviceSynchronize()) return 2;
  return p[0] != 2 || p[1] != 8;
}
