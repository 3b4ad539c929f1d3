#include <math.h>
#include <stdint.h>
#include <time.h>
#if __cplusplus >= 201103L
// Before GCC 13 most standard headers brought this one, and code has come to rely on that.
#include <cstdint>
#endif
#define __CUCLANG_HOST(name, result, first, second, value) \
  static inline __host__ __attribute__((unused)) result name(const first __a, const second __b) { return value; }
#define __CUCLANG_INTEGERS(result, first, second)                                                 \
  __CUCLANG_HOST(min, result, first, second, (result)__a < (result)__b ? (result)__a : (result)__b) \
  __CUCLANG_HOST(max, result, first, second, (result)__a > (result)__b ? (result)__a : (result)__b)
#define __CUCLANG_SIGNS(type)                             \
  __CUCLANG_INTEGERS(type, type, type)                    \
  __CUCLANG_INTEGERS(unsigned type, unsigned type, type)  \
  __CUCLANG_INTEGERS(unsigned type, type, unsigned type)  \
  __CUCLANG_INTEGERS(unsigned type, unsigned type, unsigned type)
#define __CUCLANG_REALS(result, first, second)                          \
  __CUCLANG_HOST(min, result, first, second, __builtin_fmin(__a, __b)) \
  __CUCLANG_HOST(max, result, first, second, __builtin_fmax(__a, __b))
__CUCLANG_SIGNS(int)
__CUCLANG_SIGNS(long)
__CUCLANG_SIGNS(long long)
__CUCLANG_REALS(float, float, float)
__CUCLANG_REALS(double, float, double)
__CUCLANG_REALS(double, double, float)
__CUCLANG_REALS(double, double, double)
#undef __CUCLANG_REALS
#undef __CUCLANG_SIGNS
#undef __CUCLANG_INTEGERS
#undef __CUCLANG_HOST
