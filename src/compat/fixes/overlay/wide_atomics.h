#if !defined(__CUDA_ARCH__) || __CUDA_ARCH__ >= 900
struct __cuclang_wide { unsigned long long __low, __high; };
#define __CUCLANG_WIDE(code, ...)                                                                         \
  __cuclang_wide __old, __new = __builtin_bit_cast(__cuclang_wide, __value);                              \
  asm volatile("{ .reg .b128 old, new, was; mov.b128 new, {%3, %4}; " code " mov.b128 {%0, %1}, old; }"   \
               : "=l"(__old.__low), "=l"(__old.__high)                                                    \
               : "l"(__address), "l"(__new.__low), "l"(__new.__high) __VA_ARGS__ : "memory");             \
  return __builtin_bit_cast(__T, __old);
#define __CUCLANG_COMMA ,
#define __CUCLANG_WIDE_ATOMICS(suffix, scope)                                                             \
  template <class __T> __device__ typename __cuclang_if_wide<__T>::__type                                 \
  atomicExch##suffix(__T *__address, __T __value) {                                                       \
    __CUCLANG_WIDE("atom" scope ".exch.b128 old, [%2], new;", )                                           \
  }                                                                                                       \
  template <class __T> __device__ typename __cuclang_if_wide<__T>::__type                                 \
  atomicCAS##suffix(__T *__address, __T __expected, __T __value) {                                        \
    __cuclang_wide __was = __builtin_bit_cast(__cuclang_wide, __expected);                                \
    __CUCLANG_WIDE("mov.b128 was, {%5, %6}; atom" scope ".cas.b128 old, [%2], was, new;",                 \
                   __CUCLANG_COMMA "l"(__was.__low), "l"(__was.__high))                                   \
  }
template <class __T, bool = sizeof(__T) == 16 && __alignof__(__T) >= 16> struct __cuclang_if_wide {};
template <class __T> struct __cuclang_if_wide<__T, true> { typedef __T __type; };
__CUCLANG_WIDE_ATOMICS(, "")
__CUCLANG_WIDE_ATOMICS(_block, ".cta")
__CUCLANG_WIDE_ATOMICS(_system, ".sys")
#undef __CUCLANG_WIDE_ATOMICS
#undef __CUCLANG_COMMA
#undef __CUCLANG_WIDE
#endif
