// Device overloads of what libstdc++ calls when a check fails. Each stops the kernel.
#define __CUCLANG_TRAPS(name) \
  template <class... __Arguments> __attribute__((device, noreturn)) void name(__Arguments...) { __builtin_trap(); }
namespace std {
__CUCLANG_TRAPS(__glibcxx_assert_fail)
__CUCLANG_TRAPS(__throw_bad_function_call)
__CUCLANG_TRAPS(__throw_bad_optional_access)
__CUCLANG_TRAPS(__throw_bad_variant_access)
__CUCLANG_TRAPS(__throw_invalid_argument)
__CUCLANG_TRAPS(__throw_length_error)
__CUCLANG_TRAPS(__throw_logic_error)
__CUCLANG_TRAPS(__throw_out_of_range)
__CUCLANG_TRAPS(__throw_out_of_range_fmt)
__CUCLANG_TRAPS(__throw_overflow_error)
}
#undef __CUCLANG_TRAPS
#ifdef __CUDA_ARCH__
#define __builtin_abort() __builtin_trap()
#endif
