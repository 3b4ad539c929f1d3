// Must hold: every math builtin, in both precisions, gives in a kernel what it gives on the host.
#include <cmath>
#include <cstdio>
#define BOTH(name, ...) *out++ = __builtin_##name(__VA_ARGS__), *out++ = __builtin_##name##f(__VA_ARGS__);
__host__ __device__ int evaluate(double* out, float x, float y, int n) {
  const double* start = out;
  int exponent;
  double whole;
  float wholef;
  BOTH(acos, x) BOTH(acosh, y) BOTH(asin, x) BOTH(asinh, x) BOTH(atan, x) BOTH(atan2, x, y) BOTH(atanh, x) BOTH(cbrt, y)
  BOTH(ceil, y) BOTH(copysign, x, -y) BOTH(cos, x) BOTH(cosh, x) BOTH(erf, x) BOTH(erfc, x) BOTH(exp, x) BOTH(exp10, x)
  BOTH(exp2, x) BOTH(expm1, x) BOTH(fabs, -x) BOTH(fdim, y, x) BOTH(floor, y) BOTH(fma, x, y, x) BOTH(fmax, x, y)
  BOTH(fmin, x, y) BOTH(fmod, y * 0x1p70f, x) BOTH(frexp, y, &exponent) BOTH(hypot, x, y) BOTH(ilogb, y) BOTH(ldexp, x, n)
  BOTH(lgamma, y) BOTH(llrint, y) BOTH(llround, y) BOTH(log, y) BOTH(log10, y) BOTH(log1p, y) BOTH(log2, y) BOTH(logb, y)
  BOTH(lrint, y) BOTH(lround, y) BOTH(nearbyint, y) BOTH(nextafter, x, y) BOTH(pow, y, x) BOTH(powi, y, n)
  BOTH(remainder, y, x) BOTH(remquo, y, x, &exponent) BOTH(rint, y) BOTH(round, y) BOTH(scalbln, x, n) BOTH(scalbn, x, n)
  BOTH(sin, x) BOTH(sinh, x) BOTH(sqrt, y) BOTH(tan, x) BOTH(tanh, x) BOTH(tgamma, y) BOTH(trunc, y)
  *out++ = __builtin_modf(y, &whole), *out++ = __builtin_modff(y, &wholef);
  return out - start;
}
__global__ void k(double* p, float x, float y, int n) { evaluate(p, x, y, n); }
int main() {
  double *p, want[256];
  if (cudaMallocManaged(&p, sizeof want)) return 77;
  k<<<1, 1>>>(p, 0.3f, 5.5f, 3);
  if (cudaGetLastError() || cudaDeviceSynchronize()) return 2;
  for (int i = 0, count = evaluate(want, 0.3f, 5.5f, 3); i < count; i++)
    if (!(std::fabs(p[i] - want[i]) <= 1e-6 * std::fabs(want[i]))) return std::printf("%d: %g, not %g\n", i, p[i], want[i]), 1;
}
