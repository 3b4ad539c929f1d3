// Must hold: a reference or `this` that is null can be tested, and is not read unless it is used.
struct Box {
  int value;
  __device__ int get() { return this ? value : 7; }
};
__device__ int pick(int& value, bool use) { return use ? value : 8; }
__global__ void k(int* p, Box* box, int* unused, bool use) { p[0] = box->get(), p[1] = pick(*unused, use); }
int main() {
  int* p;
  if (cudaMallocHost(&p, 4096)) return 77;
  p[0] = p[1] = 0;
  k<<<1, 1>>>(p, nullptr, nullptr, false);
  if (cudaGetLastError() || cudaDeviceSynchronize()) return 2;
  return p[0] != 7 || p[1] != 8;
}
