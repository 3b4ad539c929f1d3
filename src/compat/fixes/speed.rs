//! Where clang makes slower kernels than nvcc, or takes longer over them than it need.

use super::{ALWAYS, Action, Fix, LATER, When};

pub const FIXES: &[Fix] = &[
    Fix {
        name: "full-unrolling",
        reason: "a short loop of fixed length stays a loop, and the arrays that it indexes stay in memory",
        probe: "short_loop",
        report: None,
        when: ALWAYS,
        actions: &[Action::DeviceFlag("-mllvm -unroll-threshold=2000")],
    },
    Fix {
        name: "full-inlining",
        reason: "a large function is called, and no longer knows which memory its pointers are in",
        probe: "large_function",
        report: None,
        when: ALWAYS,
        actions: &[Action::DeviceFlag("-mllvm -inline-threshold=5000")],
    },
    Fix {
        name: "loop-counters",
        reason: "loops get a counter for each array, which takes registers and keeps ptxas from unrolling them",
        probe: "loop_counters",
        report: None,
        when: ALWAYS,
        actions: &[Action::DeviceFlag("-mllvm -disable-lsr")],
    },
    Fix {
        name: "scalar-code",
        reason: "arithmetic is packed into vectors, which costs time and meets faults of LLVM and ptxas",
        probe: "scalar_code",
        report: None,
        when: ALWAYS,
        actions: &[Action::DeviceFlag("-mllvm -vectorize-loops=false -mllvm -vectorize-slp=false")],
    },
    Fix {
        name: "matrix-loops",
        reason: "loops are unrolled into thousands of matrix products, over which ptxas takes minutes",
        probe: "long_matrix_loop",
        report: None,
        when: ALWAYS,
        actions: &[Action::InDriver],
    },
    Fix {
        name: "lazy-textures",
        reason: "a third of a small file's parse goes to textures and surfaces that it does not use",
        probe: "surface_read_twice",
        report: None,
        when: When { llvm: 21..=LATER, ..ALWAYS },
        actions: &[Action::InDriver, Action::Before(overlay!("lazy_textures"))],
    },
];
