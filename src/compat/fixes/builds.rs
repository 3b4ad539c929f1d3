//! Fixes without which code does not compile or link.

use super::{ALWAYS, Action, Fix, LATER, When};
use crate::compat::tables::ONWARDS;

const BARRIER: &[&str] =
    &["include/cuda/std/barrier", "include/cuda/std/detail/libcxx/include/__cuda/barrier.h"];
const OLD_CONFIG: &[&str] = &["include/cuda/std/detail/libcxx/include/__config"];
const GROUP_MEMORY: &[&str] = &["include/cooperative_groups/details/memory.h"];
const DEVICE_FUNCTIONS: &[&str] = &["include/crt/device_functions.hpp"];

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
        report: Some("llvm/llvm-project#88695"),
        when: When { llvm: 18..=18, ..ALWAYS },
        actions: &[Action::Before("#undef __FLOAT128__\n#undef __SIZEOF_FLOAT128__\n")],
    },
    Fix {
        name: "texture-header",
        reason: "clang includes texture_fetch_functions.h, which CUDA 13 removed",
        probe: "empty_unit",
        report: Some("llvm/llvm-project#151766"),
        when: When { llvm: 18..=21, cuda: (13, 0)..=ONWARDS, ..ALWAYS },
        actions: &[Action::Fallback { name: "texture_fetch_functions.h", text: "" }],
    },
    Fix {
        name: "curand-header",
        reason: "clang includes a cuRAND header, which a toolkit may lack",
        probe: "empty_unit",
        report: None,
        when: ALWAYS,
        actions: &[Action::Fallback { name: "curand_mtgp32_kernel.h", text: "" }],
    },
    Fix {
        name: "fatbinary-options",
        reason: "CMake, and clang up to 21, call fatbinary with --image, which CUDA 12.9 deprecates and 13 rejects",
        probe: "a_plain",
        report: None,
        when: When { cuda: (12, 9)..=ONWARDS, ..ALWAYS },
        actions: &[Action::AdaptFatbinary],
    },
    Fix {
        name: "rsqrt-specifier",
        reason: "CUDA's math definitions use a macro from a header that clang skips",
        probe: "empty_unit",
        report: Some("llvm/llvm-project#185701"),
        when: When { llvm: 18..=22, cuda: (13, 2)..=ONWARDS, ..ALWAYS },
        actions: &[Action::Before("#define _NV_RSQRT_SPECIFIER\n")],
    },
    Fix {
        name: "cccl-path",
        reason: "CUDA 13 moved Thrust, CUB and libcu++ to a folder that clang does not search",
        probe: "c_cub",
        report: None,
        when: When { cuda: (13, 0)..=ONWARDS, ..ALWAYS },
        actions: &[Action::Flag("-idirafter <CFGDIR>/../include/cccl")],
    },
    Fix {
        name: "deduction-guides",
        reason: "libcu++ marks deduction guides __host__, which clang rejects",
        probe: "cccl_string_view",
        report: Some("NVIDIA/cccl#7896"),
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
        report: Some("NVIDIA/cccl#4278"),
        when: When { llvm: 19..=19, cuda: (12, 8)..=(12, 9), ..ALWAYS },
        actions: &[Action::Before(overlay!("pack_indexing"))],
    },
    Fix {
        name: "ptx-9",
        reason: "clang 22 accepts sm_88 and sm_110, then picks a PTX version too old for them",
        probe: "arch_sm_110",
        report: None,
        when: When { llvm: 22..=22, cuda: (13, 0)..=ONWARDS, ..ALWAYS },
        actions: &[Action::RaisePtx((13, 0))],
    },
    Fix {
        name: "placement-new",
        reason: "placement new needs <new>, which nvcc's headers include in some set-ups",
        probe: "placement_new",
        report: Some("NVIDIA/cccl#6309"),
        when: ALWAYS,
        actions: &[Action::After("#include <new>\n")],
    },
    Fix {
        name: "placement-delete",
        reason: "in C++26, libstdc++'s constexpr placement delete clashes with clang's device one",
        probe: "cxx26_new",
        report: None,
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
        report: Some("NVIDIA/cccl#1592"),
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
        report: None,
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
        report: Some("NVIDIA/cccl#1020"),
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
        report: None,
        when: ALWAYS,
        actions: &[Action::After(overlay!("arch_headers"))],
    },
    Fix {
        name: "asm-percent",
        reason: "asm statements up to CUDA 12.0 leave % unescaped, which only nvcc forgives",
        probe: "empty_unit",
        report: Some("NVIDIA/libcudacxx#304"),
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
        name: "short-atomics",
        reason: "the 16-bit atomicCAS calls a function that clang lacks",
        probe: "short_atomics",
        report: Some("llvm/llvm-project#99646"),
        when: When { llvm: 18..=19, ..ALWAYS },
        actions: &[Action::After(overlay!("short_atomics"))],
    },
    Fix {
        name: "pure-virtual",
        reason: "the table of an abstract class names a function that the GPU does not have",
        probe: "pure_virtual",
        report: Some("llvm/llvm-project#217427"),
        when: ALWAYS,
        actions: &[Action::After(overlay!("pure_virtual"))],
    },
    Fix {
        name: "library-checks",
        reason: "libstdc++'s checks call host functions, so standard containers fail in kernels",
        probe: "std_containers",
        report: Some("llvm/llvm-project#95183"),
        when: ALWAYS,
        actions: &[Action::Before(overlay!("library_checks"))],
    },
    Fix {
        name: "math-builtins",
        reason: "math builtins become calls to a libm that the GPU does not have",
        probe: "math_builtins",
        report: None,
        when: ALWAYS,
        actions: &[Action::Before(overlay!("math_builtins"))],
    },
    Fix {
        name: "thrust-launch",
        reason: "Thrust has an unused device-side launch, which clang 23 allows only in relocatable code",
        probe: "b_thrust",
        report: None,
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
        reason: "clang rejects __trap in host code that is never used, which nvcc allows in inline functions and templates",
        probe: "unused_trap",
        report: None,
        when: ALWAYS,
        actions: &[Action::After(overlay!("host_trap"))],
    },
    Fix {
        name: "cluster-groups",
        reason: "cooperative groups offers clusters only to compilers that say they have them",
        probe: "cluster_group",
        report: Some("llvm/llvm-project#187039"),
        when: When { llvm: 18..=22, ..ALWAYS },
        actions: &[Action::After("#define _CG_CLUSTER_INTRINSICS_AVAILABLE 1\n")],
    },
    Fix {
        name: "extern-kernels",
        reason: "relocatable code does not link if it names a kernel of another file",
        probe: "extern_kernel",
        report: None,
        when: ALWAYS,
        actions: &[Action::After(overlay!("extern_kernels")), Action::InDriver],
    },
    Fix {
        name: "refuse-surfaces",
        reason: "the functions that read and write surfaces are missing, with no word of why",
        probe: "surface_read_twice",
        report: Some("llvm/llvm-project#132883"),
        when: When { llvm: 18..=20, ..ALWAYS },
        actions: &[Action::After(overlay!("no_surfaces"))],
    },
];
