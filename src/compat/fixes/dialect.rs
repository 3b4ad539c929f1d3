//! What nvcc takes and upstream clang refuses. `dialect = "clang"` leaves these out.

use super::{ALWAYS, Action, Fix, When};
use crate::compat::tables::ONWARDS;
use crate::spec::manifest::Dialect;

const NVCCS: When = When { dialect: Some(Dialect::Nvcc), ..ALWAYS };

pub const FIXES: &[Fix] = &[
    Fix {
        name: "lenient-flags",
        reason: "clang makes errors of what nvcc and GCC only warn of, or check only where it is used",
        probe: "attributes_in_one_pass",
        report: None,
        when: NVCCS,
        actions: &[Action::InDriver],
    },
    Fix {
        name: "source-repairs",
        reason: "clang refuses forms that nvcc forgives, such as spaced chevrons",
        probe: "spaced_chevrons",
        report: None,
        when: NVCCS,
        actions: &[Action::InDriver, Action::After(overlay!("repairs"))],
    },
    Fix {
        name: "nvcc-macro",
        reason: "code that knows no other CUDA compiler tests __NVCC__",
        probe: "nvcc_macro",
        report: None,
        when: NVCCS,
        actions: &[Action::InDriver],
    },
    Fix {
        name: "managed-variables",
        reason: "clang has no __managed__ variables",
        probe: "managed_variable",
        report: Some("llvm/llvm-project#147373"),
        when: NVCCS,
        actions: &[Action::InDriver, Action::After(overlay!("managed"))],
    },
    Fix {
        name: "unused-device-code",
        reason: "the host's constant tables, and functions that no kernel calls, go into device code",
        probe: "host_table",
        report: None,
        when: NVCCS,
        actions: &[Action::InDriver],
    },
    Fix {
        name: "host-math",
        reason: "host code lacks min, max, and the headers that nvcc includes",
        probe: "host_min_max",
        report: None,
        when: NVCCS,
        actions: &[Action::After(overlay!("host_math"))],
    },
    Fix {
        name: "device-new",
        reason: "with extended lambdas, <new> is read before malloc is declared for the device",
        probe: "device_new",
        report: None,
        when: NVCCS,
        actions: &[
            Action::Patch {
                paths: &["include/cuda_runtime.h"],
                old: "#if defined(__CUDACC_EXTENDED_LAMBDA__)\n#include <functional>",
                new: "#if defined(__CUDACC_EXTENDED_LAMBDA__) && !defined(__CUDA__)\n#include <functional>",
            },
            Action::After(
                "#ifdef __CUDACC_EXTENDED_LAMBDA__\n#include <functional>\n#include <utility>\n#endif\n",
            ),
        ],
    },
    Fix {
        name: "lambda-traits",
        reason: "nvcc's traits of lambdas are missing",
        probe: "lambda_traits",
        report: None,
        when: NVCCS,
        actions: &[Action::After(overlay!("lambda_traits"))],
    },
    Fix {
        name: "missing-functions",
        reason: "nan, __nv_bswap32 and __isGridConstant are declared and never defined",
        probe: "wide_conversions",
        report: None,
        when: NVCCS,
        actions: &[
            Action::After(overlay!("missing_functions")),
            Action::DeviceFlag("-mllvm -expand-fp-convert-bits=64"),
        ],
    },
    Fix {
        name: "wide-atomics",
        reason: "atomicExch and atomicCAS take no 128-bit types",
        probe: "newer_builtins",
        report: None,
        when: When { cuda: (12, 3)..=ONWARDS, ..NVCCS },
        actions: &[Action::After(overlay!("wide_atomics"))],
    },
    Fix {
        name: "atomic-builtins",
        reason: "__nv_atomic_fetch_add and its kin are missing",
        probe: "newer_builtins",
        report: None,
        when: When { cuda: (12, 8)..=ONWARDS, ..NVCCS },
        actions: &[Action::After(overlay!("atomic_builtins"))],
    },
];
