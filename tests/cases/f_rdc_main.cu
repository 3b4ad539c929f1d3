// Must hold: with -fgpu-rdc and f_rdc_lib.cu, a kernel reaches a device function and a device variable of another file.
// smoke: -fgpu-rdc f_rdc_lib.cu
extern __device__ int bias;
__device__ int triple(int);
__global__ void k(int* p) { *p = triple(*p) + bias; }
int main() {
  int* p;
  if (cudaMallocManaged(&p, 4)) return 77;
  *p = 5;
  k<<<1, 1>>>(p);
  if (cudaGetLastError() || cudaDeviceSynchronize()) return 2;
  return *p != 22;
}
