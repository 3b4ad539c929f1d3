#if __cplusplus >= 201703L && (!defined(__CUDA_ARCH__) || __CUDA_ARCH__ >= 700)
enum { __NV_ATOMIC_RELAXED, __NV_ATOMIC_CONSUME, __NV_ATOMIC_ACQUIRE, __NV_ATOMIC_RELEASE, __NV_ATOMIC_ACQ_REL, __NV_ATOMIC_SEQ_CST };
enum { __NV_THREAD_SCOPE_THREAD, __NV_THREAD_SCOPE_BLOCK, __NV_THREAD_SCOPE_CLUSTER, __NV_THREAD_SCOPE_DEVICE, __NV_THREAD_SCOPE_SYSTEM };

// Each operation is relaxed, between the fences that its order asks for. Orders and scopes are
// constants, so only one branch stays.
#if __CUDA_ARCH__ >= 900
#define __CUCLANG_CLUSTER ".cluster"
#else
#define __CUCLANG_CLUSTER ".gpu"
#endif
#define __CUCLANG_SCOPED(before, after, ...)                                              \
  switch (__scope) {                                                                      \
  case __NV_THREAD_SCOPE_SYSTEM: asm volatile(before ".sys" after __VA_ARGS__); break;    \
  case __NV_THREAD_SCOPE_DEVICE: asm volatile(before ".gpu" after __VA_ARGS__); break;    \
  case __NV_THREAD_SCOPE_CLUSTER: asm volatile(before __CUCLANG_CLUSTER after __VA_ARGS__); break; \
  default: asm volatile(before ".cta" after __VA_ARGS__);                                 \
  }
#define __CUCLANG_BUILTIN static __inline__ __attribute__((device, always_inline))
#define __CUCLANG_HOW int __order, int __scope = __NV_THREAD_SCOPE_SYSTEM

__CUCLANG_BUILTIN void __nv_atomic_thread_fence(__CUCLANG_HOW) {
  if (__order == __NV_ATOMIC_SEQ_CST) {
    __CUCLANG_SCOPED("fence.sc", ";", ::: "memory")
  } else if (__order != __NV_ATOMIC_RELAXED) {
    __CUCLANG_SCOPED("fence.acq_rel", ";", ::: "memory")
  }
}

struct __cuclang_ordered {
  int __order, __scope;
  __attribute__((device, always_inline)) __cuclang_ordered(int __o, int __s) : __order(__o), __scope(__s) {
    if (__order >= __NV_ATOMIC_RELEASE) __nv_atomic_thread_fence(__order, __scope);
  }
  __attribute__((device, always_inline)) ~__cuclang_ordered() {
    if (__order != __NV_ATOMIC_RELAXED && __order != __NV_ATOMIC_RELEASE) __nv_atomic_thread_fence(__NV_ATOMIC_ACQ_REL, __scope);
  }
};

// Does an instruction on the bits of __value, which it leaves the result in.
#define __CUCLANG_ON(type, kind, before, after, ...)                                        \
  {                                                                                         \
    type __bits = __builtin_bit_cast(type, __value);                                        \
    __CUCLANG_SCOPED(before, after, : "+" kind(__bits) : "l"(__address) __VA_ARGS__ : "memory") \
    return __builtin_bit_cast(__T, __bits);                                                 \
  }
#define __CUCLANG_SIZED(before, after, operands)                                            \
  __cuclang_ordered __ordered(__order, __scope);                                            \
  static_assert(sizeof(__T) == 4 || sizeof(__T) == 8, "this atomic takes 4 or 8 bytes");    \
  if constexpr (sizeof(__T) == 4) __CUCLANG_ON(unsigned, "r", before, after "32 " operands, ) \
  else __CUCLANG_ON(unsigned long long, "l", before, after "64 " operands, )
template <class __T> struct __cuclang_same { typedef __T __type; };
#define __CUCLANG_OPERANDS __T *__address, typename __cuclang_same<__T>::__type __value, __CUCLANG_HOW
#define __CUCLANG_FETCH(name, body)                                                         \
  template <class __T> __CUCLANG_BUILTIN __T __nv_atomic_fetch_##name(__CUCLANG_OPERANDS) { body } \
  template <class __T> __CUCLANG_BUILTIN void __nv_atomic_##name(__CUCLANG_OPERANDS) {      \
    __nv_atomic_fetch_##name(__address, __value, __order, __scope);                         \
  }
#define __CUCLANG_ATOM(operation) __CUCLANG_SIZED("atom.relaxed", operation, "%0, [%1], %0;")
#define __CUCLANG_EITHER(condition, first, second) \
  if constexpr (condition) { __CUCLANG_ATOM(first) } else { __CUCLANG_ATOM(second) }

__CUCLANG_FETCH(add, __CUCLANG_EITHER(__is_floating_point(__T), ".add.f", ".add.u"))
__CUCLANG_FETCH(sub, return __nv_atomic_fetch_add(__address, -__value, __order, __scope);)
__CUCLANG_FETCH(and, __CUCLANG_ATOM(".and.b"))
__CUCLANG_FETCH(or, __CUCLANG_ATOM(".or.b"))
__CUCLANG_FETCH(xor, __CUCLANG_ATOM(".xor.b"))
__CUCLANG_FETCH(min, static_assert(__is_integral(__T)); __CUCLANG_EITHER(__T(-1) < __T(0), ".min.s", ".min.u"))
__CUCLANG_FETCH(max, static_assert(__is_integral(__T)); __CUCLANG_EITHER(__T(-1) < __T(0), ".max.s", ".max.u"))

template <class __T> __CUCLANG_BUILTIN __T __nv_atomic_exchange_n(__CUCLANG_OPERANDS) { __CUCLANG_ATOM(".exch.b") }
template <class __T> __CUCLANG_BUILTIN __T __nv_atomic_load_n(const __T *__address, __CUCLANG_HOW) {
  __T __value{};
  __CUCLANG_SIZED("ld.relaxed", ".b", "%0, [%1];")
}
template <class __T> __CUCLANG_BUILTIN __T __cuclang_store(__CUCLANG_OPERANDS) { __CUCLANG_SIZED("st.relaxed", ".b", "[%1], %0;") }
template <class __T> __CUCLANG_BUILTIN __T __cuclang_swap_if(__T __wanted, __CUCLANG_OPERANDS) {
  __cuclang_ordered __ordered(__order, __scope);
#define __CUCLANG_WANTED(type, kind) , kind(__builtin_bit_cast(type, __wanted))
  if constexpr (sizeof(__T) == 4) __CUCLANG_ON(unsigned, "r", "atom.relaxed", ".cas.b32 %0, [%1], %2, %0;", __CUCLANG_WANTED(unsigned, "r"))
  else __CUCLANG_ON(unsigned long long, "l", "atom.relaxed", ".cas.b64 %0, [%1], %2, %0;", __CUCLANG_WANTED(unsigned long long, "l"))
}
template <class __T> __CUCLANG_BUILTIN void __nv_atomic_store_n(__CUCLANG_OPERANDS) { __cuclang_store(__address, __value, __order, __scope); }
template <class __T> __CUCLANG_BUILTIN bool __nv_atomic_compare_exchange_n(
    __T *__address, __T *__expected, typename __cuclang_same<__T>::__type __value, bool, int __order, int __on_failure,
    int __scope = __NV_THREAD_SCOPE_SYSTEM) {
  __T __wanted = *__expected;
  bool __needs_both = __on_failure != __NV_ATOMIC_RELAXED && __order != __NV_ATOMIC_SEQ_CST;
  __order = __on_failure == __NV_ATOMIC_SEQ_CST ? __on_failure : __needs_both ? __NV_ATOMIC_ACQ_REL : __order;
  *__expected = __cuclang_swap_if(__wanted, __address, __value, __order, __scope);
  bool __are_equal = true;
  for (unsigned __i = 0; __i < sizeof(__T); ++__i) __are_equal &= ((char *)__expected)[__i] == ((char *)&__wanted)[__i];
  return __are_equal;
}

// The forms that take their values by address.
template <class __T> __CUCLANG_BUILTIN void __nv_atomic_load(const __T *__address, __T *__result, __CUCLANG_HOW) {
  *__result = __nv_atomic_load_n(__address, __order, __scope);
}
template <class __T> __CUCLANG_BUILTIN void __nv_atomic_store(__T *__address, const __T *__value, __CUCLANG_HOW) {
  __nv_atomic_store_n(__address, *__value, __order, __scope);
}
template <class __T> __CUCLANG_BUILTIN void __nv_atomic_exchange(__T *__address, const __T *__value, __T *__result, __CUCLANG_HOW) {
  *__result = __nv_atomic_exchange_n(__address, *__value, __order, __scope);
}
template <class __T> __CUCLANG_BUILTIN bool __nv_atomic_compare_exchange(
    __T *__address, __T *__expected, const __T *__value, bool __weak, int __order, int __on_failure, int __scope = __NV_THREAD_SCOPE_SYSTEM) {
  return __nv_atomic_compare_exchange_n(__address, __expected, *__value, __weak, __order, __on_failure, __scope);
}
#endif
