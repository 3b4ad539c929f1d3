// Must hold: a __device__ __managed__ global is one object seen by host and device, or is refused.
__device__ __managed__ int total = 1;
__global__ void k() { total += 10; }
int main() {
  if (cudaFree(nullptr)) return 77;
  total = 5;
  k<<<1, 1>>>();
  if (cudaGetLastError() || cudaDeviceSynchronize()) return 2;
  return total != 15;
}
