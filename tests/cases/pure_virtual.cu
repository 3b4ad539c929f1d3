// Must hold: a kernel can use a class with a pure virtual function, also at -O0.
struct Shape { __device__ virtual int sides() = 0; };
struct Square : Shape { __device__ int sides() override { return 4; } };
__device__ __noinline__ int count(Shape& shape) { return shape.sides(); }
__global__ void k(int* p) {
  Square square;
  *p = count(square);
}
int main() {
  int* p;
  if (cudaMallocManaged(&p, 256)) return 77;
  k<<<1, 1>>>(p);
  if (cudaGetLastError() || cudaDeviceSynchronize()) return 2;
  return *p != 4;
}
