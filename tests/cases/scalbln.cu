// Must hold: whatever the exponent, scalbln leaves zero and infinity as they are.
// ptx: ld\.global[\s\S]*mul[.rn]*\.f64
#include <cmath>
__global__ void k(double* p) {
  p[0] = scalbln(p[0], 1l << 40), p[1] = scalblnf(p[1], -(1l << 40));
}
int main() {
  double* p;
  if (cudaMallocManaged(&p, 256)) return 77;
  p[0] = 0, p[1] = INFINITY;
  k<<<1, 1>>>(p);
  if (cudaGetLastError() || cudaDeviceSynchronize()) return 2;
  return p[0] != 0 || p[1] != INFINITY;
}
