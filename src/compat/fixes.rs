//! What must be fixed for clang, CUDA and libstdc++ to work together, and when.
//!
//! A range that is open upwards also covers releases newer than the tables.

use std::ops::RangeInclusive;

use serde::Serialize;

use super::Combination;
use super::tables::ONWARDS;
use crate::base::version::Series;

#[derive(Debug, Serialize)]
pub struct Fix {
    pub name: &'static str,
    pub reason: &'static str,
    /// The program in `tests/cases` that fails without it.
    pub probe: &'static str,
    #[serde(skip)]
    when: When,
    #[serde(skip)]
    pub actions: &'static [Action],
}

#[derive(Debug)]
struct When {
    llvm: RangeInclusive<u32>,
    cuda: RangeInclusive<Series>,
    libstdcxx: RangeInclusive<u32>,
}

#[derive(Debug)]
pub enum Action {
    /// Source that every CUDA compile sees before clang's own forced header.
    Before(&'static str),
    /// Source that every CUDA compile sees after it.
    After(&'static str),
    /// A header that is found only when the toolkit has none of that name.
    Fallback { name: &'static str, text: &'static str },
    /// Of these headers, the toolchain gets edited copies of those that it has.
    Patch { paths: &'static [&'static str], old: &'static str, new: &'static str },
    /// A flag for every compile.
    Flag(&'static str),
    /// Emit the PTX version of this CUDA release, which clang can write but does not choose.
    RaisePtx(Series),
    /// Put the driver in front of `fatbinary`.
    AdaptFatbinary,
    /// A flag for every device pass.
    DeviceFlag(&'static str),
    /// The driver has a pass or a rule that it applies when it is told of a fix of this name.
    InDriver,
}

const LATER: u32 = u32::MAX;
const ALWAYS: When = When { llvm: 0..=LATER, cuda: (0, 0)..=ONWARDS, libstdcxx: 0..=LATER };

macro_rules! overlay {
    ($name:literal) => {
        include_str!(concat!("overlay/", $name, ".h"))
    };
}

const BARRIER: &[&str] =
    &["include/cuda/std/barrier", "include/cuda/std/detail/libcxx/include/__cuda/barrier.h"];
const OLD_CONFIG: &[&str] = &["include/cuda/std/detail/libcxx/include/__config"];
const GROUP_MEMORY: &[&str] = &["include/cooperative_groups/details/memory.h"];
const DEVICE_FUNCTIONS: &[&str] = &["include/crt/device_functions.hpp"];
const INTRINSICS: &[&str] = &["lib/clang/{llvm}/include/__clang_cuda_device_functions.h"];
const MATH: &[&str] = &["lib/clang/{llvm}/include/__clang_cuda_math.h"];

macro_rules! fast {
    ($name:literal) => {
        Action::Patch {
            paths: MATH,
            old: concat!("return __nv_", $name, "("),
            new: concat!("return __FAST_OR_SLOW(__nv_fast_", $name, ", __nv_", $name, ")("),
        }
    };
}

macro_rules! placement_delete {
    () => {
        "__device__ inline void operator delete(void *, void *) CUDA_NOEXCEPT {}\n\
         __device__ inline void operator delete[](void *, void *) CUDA_NOEXCEPT {}\n"
    };
}

pub const FIXES: &[Fix] = &[
    Fix {
        name: "float128",
        reason: "libstdc++ uses __float128, which clang 18 rejects in device code",
        probe: "gnu_float128",
        when: When { llvm: 18..=18, ..ALWAYS },
        actions: &[Action::Before("#undef __FLOAT128__\n#undef __SIZEOF_FLOAT128__\n")],
    },
    Fix {
        name: "texture-header",
        reason: "clang includes texture_fetch_functions.h, which CUDA 13 removed",
        probe: "empty_unit",
        when: When { llvm: 18..=21, cuda: (13, 0)..=ONWARDS, ..ALWAYS },
        actions: &[Action::Fallback { name: "texture_fetch_functions.h", text: "" }],
    },
    Fix {
        name: "curand-header",
        reason: "clang includes a cuRAND header, which a toolkit may lack",
        probe: "empty_unit",
        when: ALWAYS,
        actions: &[Action::Fallback { name: "curand_mtgp32_kernel.h", text: "" }],
    },
    Fix {
        name: "fatbinary-options",
        reason: "CMake, and clang up to 21, call fatbinary with --image, which CUDA 12.9 deprecates and 13 rejects",
        probe: "a_plain",
        when: When { cuda: (12, 9)..=ONWARDS, ..ALWAYS },
        actions: &[Action::AdaptFatbinary],
    },
    Fix {
        name: "rsqrt-specifier",
        reason: "CUDA's math definitions use a macro from a header that clang skips",
        probe: "empty_unit",
        when: When { llvm: 18..=22, cuda: (13, 2)..=ONWARDS, ..ALWAYS },
        actions: &[Action::Before("#define _NV_RSQRT_SPECIFIER\n")],
    },
    Fix {
        name: "cccl-path",
        reason: "CUDA 13 moved Thrust, CUB and libcu++ to a folder that clang does not search",
        probe: "c_cub",
        when: When { cuda: (13, 0)..=ONWARDS, ..ALWAYS },
        actions: &[Action::Flag("-idirafter <CFGDIR>/../include/cccl")],
    },
    Fix {
        name: "deduction-guides",
        reason: "libcu++ marks deduction guides __host__, which clang rejects",
        probe: "cccl_string_view",
        when: When { llvm: 22..=LATER, cuda: (13, 1)..=ONWARDS, ..ALWAYS },
        actions: &[Action::Patch {
            paths: &["include/cccl/cuda/std/string_view"],
            old: "_CCCL_HOST basic_string_view(",
            new: "_CCCL_HOST_DEVICE basic_string_view(",
        }],
    },
    Fix {
        name: "pack-indexing",
        reason: "libcu++ uses pack indexing, which clang 19 has only in part",
        probe: "cccl_pack_indexing",
        when: When { llvm: 19..=19, cuda: (12, 8)..=(12, 9), ..ALWAYS },
        actions: &[Action::Before(overlay!("pack_indexing"))],
    },
    Fix {
        name: "ptx-9",
        reason: "clang 22 accepts sm_88 and sm_110, then picks a PTX version too old for them",
        probe: "arch_sm_110",
        when: When { llvm: 22..=22, cuda: (13, 0)..=ONWARDS, ..ALWAYS },
        actions: &[Action::RaisePtx((13, 0))],
    },
    Fix {
        name: "placement-new",
        reason: "nvcc declares placement new in every file; clang needs <new>",
        probe: "placement_new",
        when: ALWAYS,
        actions: &[Action::After("#include <new>\n")],
    },
    Fix {
        name: "placement-delete",
        reason: "in C++26, libstdc++'s constexpr placement delete clashes with clang's device one",
        probe: "cxx26_new",
        when: When { llvm: 20..=LATER, libstdcxx: 16..=LATER, ..ALWAYS },
        actions: &[Action::Patch {
            paths: &["lib/clang/{llvm}/include/cuda_wrappers/new"],
            old: concat!("#endif\n", placement_delete!()),
            new: concat!(placement_delete!(), "#endif\n"),
        }],
    },
    Fix {
        name: "barrier-asm",
        reason: "asm statements in <cuda/barrier> lack a comma or an escape, which only nvcc forgives",
        probe: "barrier_header",
        when: When { cuda: (11, 8)..=(12, 5), ..ALWAYS },
        actions: &[
            Action::Patch {
                paths: BARRIER,
                old: "(__token)\n                            \"r\"",
                new: "(__token),\n                            \"r\"",
            },
            Action::Patch { paths: BARRIER, old: " %laneid", new: " %%laneid" },
        ],
    },
    Fix {
        name: "complex-header",
        reason: "<cuda/std/complex> has parts that were never compiled by anything but nvcc",
        probe: "cccl_complex",
        when: When { cuda: (11, 8)..=(12, 5), ..ALWAYS },
        actions: &[
            Action::Patch {
                paths: OLD_CONFIG,
                old: "#if !defined(_LIBCUDACXX_COMPILER_NVCC) && !defined(_LIBCUDACXX_COMPILER_NVRTC)\n// If NVCC is",
                new: "#if !defined(__CUDACC__)\n// If NVCC is",
            },
            Action::Patch {
                paths: &["include/cuda/std/detail/libcxx/include/complex"],
                old: "template<class _Tp>\ncomplex<_Tp>\noperator",
                new: "template<class _Tp>\n_LIBCUDACXX_INLINE_VISIBILITY complex<_Tp>\noperator",
            },
        ],
    },
    Fix {
        name: "atomic-header",
        reason: "<cuda/atomic> has its device half only for nvcc",
        probe: "d_libcudacxx",
        when: When { cuda: (11, 8)..=(11, 8), ..ALWAYS },
        actions: &[Action::Patch {
            paths: OLD_CONFIG,
            old: "\n#  define _LIBCUDACXX_HAS_CUDA_ATOMIC_IMPL",
            new: " || defined(__CUDACC__)\n#  define _LIBCUDACXX_HAS_CUDA_ATOMIC_IMPL",
        }],
    },
    Fix {
        name: "arch-headers",
        reason: "including sm_61_intrinsics.h and its kin defines again what clang already has",
        probe: "arch_headers",
        when: ALWAYS,
        actions: &[Action::After(overlay!("arch_headers"))],
    },
    Fix {
        name: "asm-percent",
        reason: "asm statements up to CUDA 12.0 leave % unescaped, which only nvcc forgives",
        probe: "empty_unit",
        when: When { cuda: (11, 8)..=(12, 0), ..ALWAYS },
        actions: &[
            Action::Patch { paths: DEVICE_FUNCTIONS, old: "%p", new: "%%p" },
            Action::Patch { paths: DEVICE_FUNCTIONS, old: "%rs", new: "%%rs" },
            Action::Patch {
                paths: &["include/cuda/std/chrono"],
                old: " %globaltimer",
                new: " %%globaltimer",
            },
            Action::Patch { paths: GROUP_MEMORY, old: " %start", new: " %%start" },
            Action::Patch { paths: GROUP_MEMORY, old: " %extended", new: " %%extended" },
        ],
    },
    Fix {
        name: "redux-operands",
        reason: "every __reduce_*_sync passes its mask and value in the wrong order",
        probe: "redux_family",
        when: When { llvm: 18..=19, ..ALWAYS },
        actions: &[Action::Patch {
            paths: &["lib/clang/{llvm}/include/__clang_cuda_intrinsics.h"],
            old: "(__mask, __value);\n}",
            new: "(__value, __mask);\n}",
        }],
    },
    Fix {
        name: "short-atomics",
        reason: "the 16-bit atomicCAS calls a function that clang lacks",
        probe: "short_atomics",
        when: When { llvm: 18..=19, ..ALWAYS },
        actions: &[Action::After(overlay!("short_atomics"))],
    },
    Fix {
        name: "scoped-atomics",
        reason: "atomicMin and atomicMax with _block or _system compare unsigned values as signed",
        probe: "scoped_atomics",
        when: When { llvm: 18..=22, ..ALWAYS },
        actions: &[Action::Before(overlay!("scoped_atomics"))],
    },
    Fix {
        name: "round-to-zero",
        reason: "__int2float_rz and its kin round to nearest",
        probe: "round_to_zero",
        when: When { llvm: 18..=19, ..ALWAYS },
        actions: &[
            Action::Before(overlay!("round_to_zero")),
            Action::Patch { paths: INTRINSICS, old: "int2float_rz(__a)", new: "int2float_rz_exact(__a)" },
            Action::Patch { paths: INTRINSICS, old: "ll2float_rz(__a)", new: "ll2float_rz_exact(__a)" },
            Action::Patch { paths: INTRINSICS, old: "ll2double_rz(__a)", new: "ll2double_rz_exact(__a)" },
        ],
    },
    Fix {
        name: "mul24",
        reason: "__mul24 is optimised as if it could not overflow",
        probe: "mul24",
        when: ALWAYS,
        actions: &[Action::Patch {
            paths: INTRINSICS,
            old: "__nv_mul24(__a, __b)",
            new: "(unsigned)(__a << 8 >> 8) * (__b << 8 >> 8)",
        }],
    },
    Fix {
        name: "whole-unions",
        reason: "a union that device code passes or returns by value loses the bytes that pad one of its members",
        probe: "union_by_value",
        when: ALWAYS,
        actions: &[Action::InDriver],
    },
    Fix {
        name: "pure-virtual",
        reason: "the table of an abstract class names a function that the GPU does not have",
        probe: "pure_virtual",
        when: ALWAYS,
        actions: &[Action::After(overlay!("pure_virtual"))],
    },
    Fix {
        name: "scalbln",
        reason: "with a huge exponent, scalbln loses zeros, infinities and NaN",
        probe: "scalbln",
        when: ALWAYS,
        actions: &[
            Action::Patch {
                paths: MATH,
                old: "return __a > 0 ? HUGE_VAL : -HUGE_VAL;",
                new: "__b = INT_MAX;",
            },
            Action::Patch {
                paths: MATH,
                old: "return __a > 0 ? HUGE_VALF : -HUGE_VALF;",
                new: "__b = INT_MAX;",
            },
            Action::Patch { paths: MATH, old: "return __a > 0 ? 0.0 : -0.0;", new: "__b = INT_MIN;" },
            Action::Patch { paths: MATH, old: "return __a > 0 ? 0.f : -0.f;", new: "__b = INT_MIN;" },
        ],
    },
    Fix {
        name: "std-min",
        reason: "in device code, std::min of two equal values returns the second",
        probe: "std_min",
        when: When { llvm: 18..=18, ..ALWAYS },
        actions: &[Action::Patch {
            paths: &["lib/clang/{llvm}/include/cuda_wrappers/algorithm"],
            old: "return __a < __b ? __a : __b;",
            new: "return __b < __a ? __b : __a;",
        }],
    },
    Fix {
        name: "cache-hints",
        reason: "clang lacks most cache-hint loads and stores, and may reuse a stale value for those it has",
        probe: "cache_hint_family",
        when: When { llvm: 18..=22, ..ALWAYS },
        actions: &[Action::Before(overlay!("cache_hints_hide")), Action::After(overlay!("cache_hints"))],
    },
    Fix {
        name: "library-checks",
        reason: "libstdc++'s checks call host functions, so standard containers fail in kernels",
        probe: "std_containers",
        when: ALWAYS,
        actions: &[Action::Before(overlay!("library_checks"))],
    },
    Fix {
        name: "math-builtins",
        reason: "math builtins become calls to a libm that the GPU does not have",
        probe: "math_builtins",
        when: ALWAYS,
        actions: &[Action::Before(overlay!("math_builtins"))],
    },
    Fix {
        name: "precise-sqrt",
        reason: "sqrtf is only approximate, though CUDA promises correct rounding",
        probe: "precise_sqrt",
        when: ALWAYS,
        actions: &[Action::Patch { paths: MATH, old: "return __nv_sqrtf(", new: "return __builtin_sqrtf(" }],
    },
    Fix {
        name: "fast-math",
        reason: "fast math leaves out expf, powf and others that nvcc makes fast",
        probe: "fast_math",
        when: ALWAYS,
        actions: &[fast!("exp10f"), fast!("expf"), fast!("log10f"), fast!("powf"), fast!("tanf")],
    },
    Fix {
        name: "fast-tanh",
        reason: "clang lacks __tanhf",
        probe: "fast_tanh",
        when: When { cuda: (12, 8)..=ONWARDS, ..ALWAYS },
        actions: &[Action::After(overlay!("fast_tanh"))],
    },
    Fix {
        name: "thrust-launch",
        reason: "Thrust has an unused device-side launch, which clang 23 allows only in relocatable code",
        probe: "b_thrust",
        when: When { llvm: 23..=LATER, cuda: (11, 8)..=(12, 1), ..ALWAYS },
        actions: &[Action::Patch {
            paths: &["include/thrust/system/cuda/detail/core/triple_chevron_launch.h"],
            old: "return cudaLaunchDevice(",
            new: "\n#ifdef __CLANG_RDC__\nreturn cudaLaunchDevice\n#else\n\
                  return [](void*, void*, dim3, dim3, size_t, cudaStream_t) { return cudaErrorNotSupported; }\n#endif\n(",
        }],
    },
    Fix {
        name: "host-trap",
        reason: "clang rejects __trap in host functions that are never used, which nvcc allows",
        probe: "unused_trap",
        when: ALWAYS,
        actions: &[Action::After(overlay!("host_trap"))],
    },
    Fix {
        name: "cluster-groups",
        reason: "cooperative groups offers clusters only to compilers that say they have them",
        probe: "cluster_group",
        when: When { llvm: 18..=22, ..ALWAYS },
        actions: &[Action::After("#define _CG_CLUSTER_INTRINSICS_AVAILABLE 1\n")],
    },
    Fix {
        name: "refuse-managed",
        reason: "clang ignores __managed__, so host and device would each see a variable of their own",
        probe: "managed_device_var",
        when: ALWAYS,
        actions: &[Action::After(overlay!("managed"))],
    },
];

impl Fix {
    pub(super) fn applies_to(&self, combination: &Combination) -> bool {
        self.when.llvm.contains(&combination.llvm)
            && self.when.cuda.contains(&combination.cuda)
            && self.when.libstdcxx.contains(&combination.libstdcxx())
    }

    pub(super) fn raises_ptx_to(&self) -> Option<Series> {
        self.actions.iter().find_map(|action| match action {
            Action::RaisePtx(series) => Some(*series),
            _ => None,
        })
    }
}
