// A plain kernel over many blocks: y = a * x + y.
#include "smoke.h"

__global__ void axpy(float a, const float* x, float* y, int count) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < count) y[i] += a * x[i];
}

int main() {
  require_gpu();
  const int count = 10000;
  std::vector<float> x(count), y(count);
  for (int i = 0; i < count; i++) x[i] = i, y[i] = count - i;
  float* result = to_gpu(y);
  axpy<<<(count + 255) / 256, 256>>>(3.f, to_gpu(x), result, count);
  std::vector<float> got = from_gpu(result, count);
  for (int i = 0; i < count; i++) expect("axpy", got[i], 3.f * x[i] + y[i]);
}
