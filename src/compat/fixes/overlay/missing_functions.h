static inline __device__ double nan(const char *__tag) { return __nv_nan((const signed char *)__tag); }
static inline __device__ float nanf(const char *__tag) { return __nv_nanf((const signed char *)__tag); }
extern "C" {
inline __device__ unsigned short __nv_bswap16_impl(unsigned short __x) { return __builtin_bswap16(__x); }
inline __device__ unsigned __nv_bswap32_impl(unsigned __x) { return __builtin_bswap32(__x); }
inline __device__ unsigned long long __nv_bswap64_impl(unsigned long long __x) { return __builtin_bswap64(__x); }
inline __device__ unsigned __nv_isGridConstant_impl(const void *__p) {
  unsigned __found;
  asm("{ .reg .pred p; isspacep.param p, %1; selp.u32 %0, 1, 0, p; }" : "=r"(__found) : "l"(__p));
  return __found;
}
}
