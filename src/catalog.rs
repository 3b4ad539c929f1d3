//! The optional parts of a toolchain that a manifest can name.
//!
//! In package and file names, `{llvm}` is LLVM's major version and `{platform}` the platform's name.

use crate::error::{Error, Result, suggest};

/// An entry of `cuda.libraries` or `llvm.tools`.
#[derive(Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Component {
    pub name: &'static str,
    /// The channel's packages that supply it, beyond those that every toolchain has.
    pub packages: &'static [&'static str],
    /// How the names of its headers begin, so that a failed `#include` can be traced to it.
    pub headers: &'static [&'static str],
}

const fn component(
    name: &'static str,
    packages: &'static [&'static str],
    headers: &'static [&'static str],
) -> Component {
    Component { name, packages, headers }
}

#[rustfmt::skip]
pub const LIBRARIES: &[Component] = &[
    component("compute-sanitizer", &["cuda-sanitizer-api"], &[]),
    component("cublas", &["libcublas-dev"], &["cublas", "nvblas.h"]),
    component("cudnn", &["libcudnn-dev"], &["cudnn"]),
    component("cufft", &["libcufft-dev"], &["cufft", "cudalibxt.h"]),
    component("cufile", &["libcufile-dev"], &["cufile.h"]),
    component("cuobjdump", &["cuda-cuobjdump"], &[]),
    component("cupti", &["cuda-cupti-dev"], &["cupti", "nvperf_"]),
    component("curand", &["libcurand-dev", "libcurand"], &["curand"]),
    component("cusolver", &["libcusolver-dev", "libcublas-dev", "libcusparse-dev"], &["cusolver"]),
    component("cusparse", &["libcusparse-dev"], &["cusparse"]),
    component("nccl", &["nccl"], &["nccl"]),
    component("npp", &["libnpp-dev"], &["npp"]),
    component("nvdisasm", &["cuda-nvdisasm"], &[]),
    component("nvjitlink", &["libnvjitlink-dev"], &["nvJitLink.h"]),
    component("nvjpeg", &["libnvjpeg-dev"], &["nvjpeg.h"]),
    component("nvml", &["cuda-nvml-dev"], &["nvml.h"]),
    component("nvprune", &["cuda-nvprune"], &[]),
    component("nvrtc", &["cuda-nvrtc-dev"], &["nvrtc.h"]),
    component("nvtx", &["cuda-nvtx-dev"], &["nvtx3/", "nvToolsExt"]),
    component("profiler-api", &["cuda-profiler-api"], &["cuda_profiler_api.h", "cudaProfiler.h"]),
];

#[rustfmt::skip]
pub const TOOLS: &[Component] = &[
    component("clang-format", &["clang-format-{llvm}"], &[]),
    component("clang-tidy", &["clang-tools"], &[]),
    component("clangd", &["clang-tools"], &[]),
    component("lld", &["lld"], &[]),
    component("llvm-tools", &["llvm-tools-{llvm}"], &[]),
    component("openmp", &["llvm-openmp"], &["omp.h"]),
    // llvm-tools supplies the symbolizer, without which a report has no file names or lines.
    component("sanitizers", &["compiler-rt", "llvm-tools-{llvm}"], &["sanitizer/", "fuzzer/"]),
];

pub fn library(name: &str) -> Result<&'static Component> {
    find(LIBRARIES, "library", name)
}

pub fn tool(name: &str) -> Result<&'static Component> {
    find(TOOLS, "tool", name)
}

fn find(table: &'static [Component], kind: &str, typed: &str) -> Result<&'static Component> {
    let name = typed.replace('_', "-");
    let found = table.iter().find(|entry| entry.name.eq_ignore_ascii_case(&name));
    found.ok_or_else(|| {
        Error::bad_request(format!("unknown {kind} `{typed}`"))
            .hint(suggest(typed, table.iter().map(|entry| entry.name)))
    })
}
