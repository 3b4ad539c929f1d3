//! Fixes without which a correct program builds, and does something else than nvcc's does.

use super::{ALWAYS, Action, Fix, LATER, When};
use crate::compat::tables::ONWARDS;
use crate::spec::manifest::Dialect;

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

pub const FIXES: &[Fix] = &[
    Fix {
        name: "redux-operands",
        reason: "every __reduce_*_sync passes its mask and value in the wrong order",
        probe: "redux_family",
        report: Some("llvm/llvm-project#131415"),
        when: When { llvm: 18..=19, ..ALWAYS },
        actions: &[Action::Patch {
            paths: &["lib/clang/{llvm}/include/__clang_cuda_intrinsics.h"],
            old: "(__mask, __value);\n}",
            new: "(__value, __mask);\n}",
        }],
    },
    Fix {
        name: "scoped-atomics",
        reason: "atomicMin and atomicMax with _block or _system compare unsigned values as signed",
        probe: "scoped_atomics",
        report: Some("llvm/llvm-project#200735"),
        when: When { llvm: 18..=22, ..ALWAYS },
        actions: &[
            Action::Before(overlay!("scoped_atomics")),
            Action::Expect { path: INTRINSICS[0], text: "__nvvm_atom_cta_min_gen_ui(" },
        ],
    },
    Fix {
        name: "round-to-zero",
        reason: "__int2float_rz and its kin round to nearest",
        probe: "round_to_zero",
        report: Some("llvm/llvm-project#106600"),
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
        report: None,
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
        report: Some("llvm/llvm-project#107239"),
        when: ALWAYS,
        actions: &[Action::InDriver],
    },
    Fix {
        name: "scalbln",
        reason: "with a huge exponent, scalbln loses zeros, infinities and NaN",
        probe: "scalbln",
        report: None,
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
        report: Some("llvm/llvm-project#93962"),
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
        report: Some("llvm/llvm-project#190021"),
        when: When { llvm: 18..=22, ..ALWAYS },
        actions: &[Action::Before(overlay!("cache_hints_hide")), Action::After(overlay!("cache_hints"))],
    },
    Fix {
        name: "precise-sqrt",
        reason: "sqrtf, and what is built on it, is only approximate, though CUDA promises correct rounding",
        probe: "precise_sqrt",
        report: Some("llvm/llvm-project#131749"),
        when: ALWAYS,
        actions: &[Action::InDriver],
    },
    Fix {
        name: "fast-math",
        reason: "fast math leaves out expf, powf and others that nvcc makes fast",
        probe: "fast_math",
        report: None,
        when: ALWAYS,
        actions: &[fast!("exp10f"), fast!("expf"), fast!("log10f"), fast!("powf"), fast!("tanf")],
    },
    Fix {
        name: "fast-tanh",
        reason: "clang lacks __tanhf, which fast math makes of tanhf",
        probe: "fast_tanh",
        report: None,
        when: When { cuda: (12, 8)..=ONWARDS, ..ALWAYS },
        actions: &[
            Action::Before(overlay!("fast_tanh")),
            Action::Patch {
                paths: MATH,
                old: "return __nv_tanhf(",
                new: "return __FAST_OR_SLOW(__tanhf, __nv_tanhf)(",
            },
        ],
    },
    Fix {
        name: "refuse-managed",
        reason: "clang ignores __managed__, so host and device would each see a variable of their own",
        probe: "managed_device_var",
        report: Some("llvm/llvm-project#147373"),
        when: When { dialect: Some(Dialect::Clang), ..ALWAYS },
        actions: &[Action::After(overlay!("no_managed"))],
    },
    Fix {
        name: "library-division",
        reason: "with fast math, atan2f and others divide large numbers to zero",
        probe: "library_division",
        report: None,
        when: ALWAYS,
        actions: &[Action::InDriver],
    },
    Fix {
        name: "ieee-fma",
        reason: "with fast math, __fmaf_ieee_rn flushes subnormal numbers",
        probe: "ieee_fma",
        report: None,
        when: When { llvm: 23..=LATER, ..ALWAYS },
        actions: &[Action::Patch {
            paths: INTRINSICS,
            old: "return __nv_fmaf_ieee_rn(__a, __b, __c);",
            new: r#"asm("fma.rn.f32 %0, %0, %1, %2;" : "+f"(__a) : "f"(__b), "f"(__c)); return __a;"#,
        }],
    },
    Fix {
        name: "short-cas",
        reason: "the 16-bit atomicCAS becomes a loop over 32 bits",
        probe: "short_atomics",
        report: None,
        when: When { llvm: 20..=LATER, ..ALWAYS },
        actions: &[
            Action::Before(overlay!("short_cas")),
            Action::Expect { path: INTRINSICS[0], text: "__nvvm_atom_cas_gen_us(" },
        ],
    },
    Fix {
        name: "atomic-scope",
        reason: "atomics cover the whole system or get a fence, or other accesses move across them",
        probe: "atomic_scope",
        report: Some("llvm/llvm-project#224420"),
        when: When { llvm: 21..=LATER, ..ALWAYS },
        actions: &[Action::InDriver, Action::Expect { path: INTRINSICS[0], text: "__iAtomicCAS(" }],
    },
    Fix {
        name: "float-atomics",
        reason: "atomicAdd of a float becomes a loop, which keeps subnormal numbers",
        probe: "atomic_scope",
        report: Some("llvm/llvm-project#225030"),
        when: When { llvm: 23..=LATER, ..ALWAYS },
        actions: &[Action::DeviceFlag("-mllvm -nvptx-allow-ftz-atomics")],
    },
    Fix {
        name: "repeated-asm",
        reason: "an asm load without volatile, or a read of a surface, reuses an earlier result",
        probe: "asm_load_twice",
        report: None,
        when: ALWAYS,
        actions: &[Action::InDriver],
    },
    Fix {
        name: "host-set-constants",
        reason: "a const __constant__ variable keeps its first value after the host has set it",
        probe: "constant_set_by_host",
        report: None,
        when: When { llvm: 23..=LATER, ..ALWAYS },
        actions: &[Action::InDriver],
    },
    Fix {
        name: "kernel-attributes",
        reason: "__cluster_dims__, __maxnreg__ and other attributes are accepted and dropped",
        probe: "cluster_dims",
        report: None,
        when: ALWAYS,
        actions: &[Action::InDriver, Action::After(overlay!("attributes")), Action::RefuseUnknownAttributes],
    },
    Fix {
        name: "grid-constant",
        reason: "each thread gets its own copy of a __grid_constant__ parameter",
        probe: "grid_constant",
        report: Some("llvm/llvm-project#114589"),
        when: When { llvm: 18..=19, ..ALWAYS },
        actions: &[Action::InDriver, Action::After(overlay!("grid_constant"))],
    },
    Fix {
        name: "arch-macros",
        reason: "__CUDA_ARCH_SPECIFIC__ and __CUDA_ARCH_FAMILY_SPECIFIC__ are not defined",
        probe: "arch_specific",
        report: Some("llvm/llvm-project#197584"),
        when: When { cuda: (12, 9)..=ONWARDS, ..ALWAYS },
        actions: &[Action::InDriver],
    },
    Fix {
        name: "agreement",
        reason: "host and device number lambdas, or lay out their captures, differently",
        probe: "lambda_numbering",
        report: None,
        when: ALWAYS,
        actions: &[Action::InDriver],
    },
    Fix {
        name: "max-align",
        reason: "max_align_t has another alignment on the device",
        probe: "max_align",
        report: None,
        when: ALWAYS,
        actions: &[Action::Patch {
            paths: &["lib/clang/{llvm}/include/__stddef_max_align_t.h"],
            old: "__alignof__(long double)",
            new: "16",
        }],
    },
    Fix {
        name: "rotate-64",
        reason: "a 64-bit rotation by 64 or more gives zero",
        probe: "rotate_64",
        report: Some("llvm/llvm-project#89399"),
        when: When { llvm: 18..=18, ..ALWAYS },
        actions: &[Action::InDriver],
    },
    Fix {
        name: "shift-sign",
        reason: "a shift into the sign bit loses its sign when it is widened",
        probe: "shift_sign",
        report: Some("llvm/llvm-project#200924"),
        when: When { llvm: 22..=22, ..ALWAYS },
        actions: &[Action::InDriver],
    },
    Fix {
        name: "narrow-stores",
        reason: "ptxas stores a float's value where part of its bits are meant",
        probe: "narrow_store",
        report: None,
        when: When { llvm: 21..=LATER, ..ALWAYS },
        actions: &[Action::InDriver],
    },
    Fix {
        name: "short-signs",
        reason: "ptxas loses the sign of abs and - of the least short",
        probe: "short_signs",
        report: Some("llvm/llvm-project#160482"),
        when: ALWAYS,
        actions: &[Action::InDriver],
    },
    Fix {
        name: "high-products",
        reason: "ptxas gets some 64-bit products with a multiple of 2^32 wrong",
        probe: "high_product",
        report: None,
        when: ALWAYS,
        actions: &[Action::InDriver],
    },
];
