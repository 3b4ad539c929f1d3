#define __CUCLANG_ATOM(operation, kind, pointer, value)                        \
  ({                                                                           \
    __typeof__(value) __old;                                                   \
    asm volatile("atom." operation " %0, [%1], %2;"                            \
                 : "=" kind(__old) : "l"(pointer), kind(value) : "memory");    \
    __old;                                                                     \
  })
#define __nvvm_atom_cta_min_gen_ui(p, v) __CUCLANG_ATOM("cta.min.u32", "r", p, v)
#define __nvvm_atom_cta_min_gen_ull(p, v) __CUCLANG_ATOM("cta.min.u64", "l", p, v)
#define __nvvm_atom_cta_max_gen_ui(p, v) __CUCLANG_ATOM("cta.max.u32", "r", p, v)
#define __nvvm_atom_cta_max_gen_ull(p, v) __CUCLANG_ATOM("cta.max.u64", "l", p, v)
#define __nvvm_atom_sys_min_gen_ui(p, v) __CUCLANG_ATOM("sys.min.u32", "r", p, v)
#define __nvvm_atom_sys_min_gen_ull(p, v) __CUCLANG_ATOM("sys.min.u64", "l", p, v)
#define __nvvm_atom_sys_max_gen_ui(p, v) __CUCLANG_ATOM("sys.max.u32", "r", p, v)
#define __nvvm_atom_sys_max_gen_ull(p, v) __CUCLANG_ATOM("sys.max.u64", "l", p, v)
