#define __CUCLANG_CVT(types, type, to, from, value)                            \
  ({                                                                           \
    type __result;                                                             \
    asm("cvt.rz." types " %0, %1;" : "=" to(__result) : from(value));          \
    __result;                                                                  \
  })
#define __nv_int2float_rz_exact(a) __CUCLANG_CVT("f32.s32", float, "f", "r", a)
#define __nv_uint2float_rz_exact(a) __CUCLANG_CVT("f32.u32", float, "f", "r", a)
#define __nv_ll2float_rz_exact(a) __CUCLANG_CVT("f32.s64", float, "f", "l", a)
#define __nv_ll2double_rz_exact(a) __CUCLANG_CVT("f64.s64", double, "d", "l", a)
#define __nv_ull2float_rz_exact(a) __CUCLANG_CVT("f32.u64", float, "f", "l", a)
#define __nv_ull2double_rz_exact(a) __CUCLANG_CVT("f64.u64", double, "d", "l", a)
