//! The optional parts of a toolchain that a manifest can name.
//!
//! In package and file names, `{llvm}` is LLVM's major version and `{platform}` the platform's name.

use crate::base::error::{Error, Result, suggest};

/// An entry of `cuda.libraries` or `llvm.tools`.
#[derive(Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Component {
    pub name: &'static str,
    /// The channel's packages that supply it, beyond those that every toolchain has.
    pub packages: &'static [&'static str],
    /// NVIDIA's components that do. After the first come those that it loads, where they exist.
    pub archives: &'static [&'static str],
    /// Its files in a whole LLVM or CUDA. The first pattern must match.
    pub files: &'static [&'static str],
    /// How the names of its headers and libraries begin, so that a failed build can be traced to it.
    pub headers: &'static [&'static str],
}

type Names = &'static [&'static str];

const fn component(
    name: &'static str,
    packages: Names,
    archives: Names,
    files: Names,
    headers: Names,
) -> Component {
    Component { name, packages, archives, files, headers }
}

impl Component {
    pub fn is_static(&self) -> bool {
        self.headers.iter().any(|name| name.ends_with("_static"))
    }
}

#[rustfmt::skip]
pub const LIBRARIES: &[Component] = &[
    component("compute-sanitizer", &["cuda-sanitizer-api"], &["cuda_sanitizer_api"],
        &["bin/compute-sanitizer", "compute-sanitizer/*"], &[]),
    component("cublas", &["libcublas-dev"], &["libcublas", "cuda_nvrtc"],
        &["lib/libcublas.so*", "lib/lib{cublasLt,nvblas,nvrtc*}.so*"], &["cublas", "nvblas.h"]),
    component("cublas-static", &["libcublas-static", "libcublas-dev"], &["libcublas", "cuda_nvrtc"],
        &["lib/libcublas*_static.a"], &["cublas_static"]),
    component("cudnn", &["libcudnn-dev"], &["cudnn", "libcublas", "cuda_nvrtc"],
        &["lib/libcudnn*.so*", "lib/lib{cublas,nvrtc}*.so*"], &["cudnn"]),
    component("cufft", &["libcufft-dev"], &["libcufft"], &["lib/libcufft*.so*"], &["cufft", "cudalibxt.h"]),
    component("cufft-static", &["libcufft-static", "libcufft-dev"], &["libcufft"],
        &["lib/libcufft*_static*.a"], &["cufft_static"]),
    component("cufile", &["libcufile-dev"], &["libcufile"], &["lib/libcufile*.so*"], &["cufile.h"]),
    component("cuobjdump", &["cuda-cuobjdump"], &["cuda_cuobjdump", "cuda_nvdisasm"],
        &["bin/cuobjdump", "bin/nvdisasm"], &[]),
    component("cupti", &["cuda-cupti-dev"], &["cuda_cupti"],
        &["lib/libcupti.so*", "lib/lib{checkpoint,nvperf_,pcsampling}*.so*"], &["cupti", "nvperf_"]),
    component("curand", &["libcurand-dev", "libcurand"], &["libcurand"], &["lib/libcurand.so*"], &["curand"]),
    component("curand-static", &["libcurand-static", "libcurand-dev"], &["libcurand"],
        &["lib/libcurand_static.a"], &["curand_static"]),
    component("cusolver", &["libcusolver-dev", "libcublas-dev", "libcusparse-dev"],
        &["libcusolver", "libcublas", "libcusparse", "libnvjitlink", "cuda_nvrtc"],
        &["lib/libcusolver*.so*", "lib/lib{cublas,cusparse,nvJitLink,nvrtc}*.so*"], &["cusolver"]),
    component("cusolver-static", &["libcusolver-static", "libcusolver-dev"], &["libcusolver"],
        &["lib/libcusolver*_static.a", "lib/libmetis_static.a"], &["cusolver_static"]),
    component("cusparse", &["libcusparse-dev"], &["libcusparse", "libnvjitlink"],
        &["lib/libcusparse.so*", "lib/libnvJitLink.so*"], &["cusparse"]),
    component("cusparse-static", &["libcusparse-static", "libcusparse-dev"], &["libcusparse", "libnvjitlink"],
        &["lib/libcusparse_static.a"], &["cusparse_static"]),
    // No toolkit or index of NVIDIA's has it, so it always comes from the channel.
    component("nccl", &["nccl"], &[], &[], &["nccl"]),
    component("npp", &["libnpp-dev"], &["libnpp"], &["lib/libnpp*.so*"], &["npp"]),
    component("npp-static", &["libnpp-static", "libnpp-dev"], &["libnpp"], &["lib/libnpp*_static.a"], &["npp_static"]),
    component("nvdisasm", &["cuda-nvdisasm"], &["cuda_nvdisasm"], &["bin/nvdisasm"], &[]),
    component("nvfatbin", &["libnvfatbin-dev"], &["libnvfatbin"], &["lib/libnvfatbin.so*"], &["nvFatbin.h"]),
    component("nvjitlink", &["libnvjitlink-dev"], &["libnvjitlink"], &["lib/libnvJitLink.so*"], &["nvJitLink.h"]),
    component("nvjitlink-static", &["libnvjitlink-static", "libnvjitlink-dev"], &["libnvjitlink"],
        &["lib/libnvJitLink_static.a"], &["nvJitLink_static"]),
    component("nvjpeg", &["libnvjpeg-dev"], &["libnvjpeg"], &["lib/libnvjpeg.so*"], &["nvjpeg.h"]),
    component("nvjpeg-static", &["libnvjpeg-static", "libnvjpeg-dev"], &["libnvjpeg"],
        &["lib/libnvjpeg_static.a"], &["nvjpeg_static"]),
    component("nvml", &["cuda-nvml-dev"], &["cuda_nvml_dev"], &["lib/stubs/libnvidia-ml.so"], &["nvml.h", "nvidia-ml"]),
    component("nvprune", &["cuda-nvprune"], &["cuda_nvprune"], &["bin/nvprune"], &[]),
    component("nvptxcompiler", &["libnvptxcompiler-dev"], &["cuda_nvcc", "libnvptxcompiler"],
        &["lib/libnvptxcompiler_static.a"], &["nvPTXCompiler.h", "nvptxcompiler_static"]),
    component("nvrtc", &["cuda-nvrtc-dev"], &["cuda_nvrtc"], &["lib/libnvrtc*.so*"], &["nvrtc.h"]),
    component("nvrtc-static", &["cuda-nvrtc-static", "cuda-nvrtc-dev"], &["cuda_nvrtc"],
        &["lib/libnvrtc*_static.a"], &["nvrtc_static"]),
    component("nvtx", &["cuda-nvtx-dev"], &["cuda_nvtx"],
        &["include/nvtx3/*", "lib/lib{nvToolsExt,nvtx3interop}.so*"], &["nvtx3/", "nvToolsExt"]),
    component("nvvm", &["cuda-nvvm-impl"], &["cuda_nvcc", "libnvvm"],
        &["nvvm/lib64/libnvvm.so*", "nvvm/include/*"], &["nvvm.h"]),
    component("profiler-api", &["cuda-profiler-api"], &["cuda_profiler_api"],
        &["include/cuda_profiler_api.h"], &["cuda_profiler_api.h", "cudaProfiler.h"]),
];

#[rustfmt::skip]
pub const TOOLS: &[Component] = &[
    component("clang-format", &["clang-format-{llvm}"], &[], &["bin/clang-format"], &[]),
    component("clang-tidy", &["clang-tools"], &[],
        &["bin/clang-tidy", "bin/clang-apply-replacements", "bin/run-clang-tidy"], &[]),
    component("clangd", &["clang-tools"], &[], &["bin/clangd"], &[]),
    component("lld", &["lld"], &[], &["bin/ld.lld", "bin/lld"], &[]),
    component("llvm-tools", &["llvm-tools-{llvm}"], &[], &["bin/llvm-nm", "bin/{llc,llvm-*,opt}"], &[]),
    // Always the channel's, since built programs load it, and other builds need a newer glibc.
    component("openmp", &["llvm-openmp"], &[], &[], &["omp.h"]),
    // Without the symbolizer, a report has no file names or lines.
    component("sanitizers", &["compiler-rt", "llvm-tools-{llvm}"], &[],
        &["lib/clang/{llvm}/lib/*", "lib/clang/{llvm}/share/*", "bin/llvm-symbolizer"], &["sanitizer/", "fuzzer/"]),
];

pub fn library(name: &str) -> Result<&'static Component> {
    find(LIBRARIES, "library", name)
}

pub fn tool(name: &str) -> Result<&'static Component> {
    find(TOOLS, "tool", name)
}

fn find(table: &'static [Component], kind: &str, typed: &str) -> Result<&'static Component> {
    let name = typed.strip_prefix("lib").unwrap_or(typed).replace('_', "-");
    let is_named = |entry: &Component| entry.name.eq_ignore_ascii_case(&name);
    let found = table.iter().find(|entry| is_named(entry));
    found.ok_or_else(|| {
        let is_in = |table: &[Component]| table.iter().any(is_named);
        let hint = match &*name.to_lowercase() {
            _ if is_in(LIBRARIES) => "it belongs in `libraries`, under [cuda]".into(),
            _ if is_in(TOOLS) => "it belongs in `tools`, under [llvm]".into(),
            "cccl" | "cub" | "cudart" | "thrust" => "every toolchain has it, so leave it out".into(),
            "cmake" | "make" | "ninja" | "python" => format!("write `{name} = \"*\"` under [packages]"),
            _ => suggest(typed, table.iter().map(|entry| entry.name)),
        };
        Error::bad_request(format!("unknown {kind} `{typed}`")).hint(hint)
    })
}
