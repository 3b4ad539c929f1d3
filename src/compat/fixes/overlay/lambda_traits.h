#if defined(__CUDACC_EXTENDED_LAMBDA__) && __cplusplus >= 201402L
// Clang names a closure's type by where its lambda stands.
template <class __T> constexpr bool __cuclang_is_lambda() {
  const char *__name = __PRETTY_FUNCTION__, *__start = "= (lambda at ";
  while (*__name != '=') ++__name;
  while (*__start && *__name == *__start) ++__name, ++__start;
  return !*__start;
}
// In a host function a device lambda cannot be called, so a worse overload beside it is chosen.
struct __cuclang_last_resort {
  __host__ __cuclang_last_resort operator()(...) const volatile;
};
template <class __T> struct __cuclang_either : __T, __cuclang_last_resort {
  using __T::operator();
  using __cuclang_last_resort::operator();
};
template <bool __B> struct __cuclang_truth { static constexpr bool __value = __B; };
template <class __T> __T &&__cuclang_value();
template <class __T, class... __A> __host__ auto __cuclang_host_calls() {
  using __result = decltype(__cuclang_value<__cuclang_either<__T> &>()(__cuclang_value<__A>()...));
  return __cuclang_truth<!__is_same(__result, __cuclang_last_resort)>();
}
template <class __T, class __R, class... __A> constexpr bool __cuclang_suits_host(__R (__T::*)(__A...) const) {
  return decltype(__cuclang_host_calls<__T, __A...>())::__value;
}
template <class __T, class __R, class... __A> constexpr bool __cuclang_suits_host(__R (__T::*)(__A...)) {
  return decltype(__cuclang_host_calls<__T, __A...>())::__value;
}
template <class __T, bool = __cuclang_is_lambda<__T>()> struct __cuclang_lambda {
  static constexpr bool __device = false, __both = false;
};
// A generic lambda is refused here, since nothing tells what it could be called with.
template <class __T> struct __cuclang_lambda<__T, true> {
  static constexpr bool __both = __cuclang_suits_host(&__T::operator()), __device = !__both;
};
#define __nv_is_extended_device_lambda_closure_type(...) (__cuclang_lambda<__VA_ARGS__>::__device)
#define __nv_is_extended_host_device_lambda_closure_type(...) (__cuclang_lambda<__VA_ARGS__>::__both)
#endif
