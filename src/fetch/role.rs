//! The part that each archive plays in a toolchain.

use crate::fetch::recipe;
use crate::net::source::Source;
use crate::spec::catalog::LIBRARIES;
use crate::spec::lock::Archive;
use crate::spec::manifest::Request;

const LLVM: [&str; 6] = ["clang", "compiler-rt", "libclang", "libllvm", "lld", "llvm-"];
const GCC: [&str; 4] = ["binutils_impl_", "gcc_impl_", "gxx_impl_", "libsanitizer"];
const GCC_RUNTIME: [&str; 2] = ["_openmp_mutex", "libgomp"];
/// Above every part of the compiler tools.
const LARGE_LIBRARY: u64 = 40_000_000;

/// In the order of an image's layers: what changes least comes first.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
pub enum Role {
    /// C and C++ libraries, the linker, and what the compiler itself loads.
    Sysroot,
    Llvm,
    /// The host compiler of NVIDIA's nvcc.
    Gcc,
    Cuda,
    Library(String),
    /// Not asked for, but needed by something that was.
    Dependency,
    Package,
    /// What cuclang writes.
    Setup,
}

impl Role {
    pub fn of(archive: &Archive, request: &Request) -> Self {
        let name = &*archive.name;
        let is_library = archive.source.is_conda()
            && LIBRARIES
                .iter()
                .flat_map(|library| library.packages)
                .any(|known| known.trim_end_matches("-dev") == name.trim_end_matches("-dev"));
        let is_nvidias = archive.source == Source::Nvidia;
        let is_library = is_library
            || (is_nvidias && request.libraries.iter().any(|library| library.archives.contains(&name)));
        if archive.source.is_conda() && request.packages.contains_key(name) {
            Self::Package
        } else if LLVM.iter().any(|start| name.starts_with(start)) {
            Self::Llvm
        } else if request.nvcc && GCC.iter().any(|start| name.starts_with(start)) {
            Self::Gcc
        } else if is_library && archive.size > LARGE_LIBRARY {
            Self::Library(name.to_owned())
        } else if is_library || is_nvidias || name.starts_with("cuda-") {
            Self::Cuda
        } else if recipe::is_pruned(name) || (request.nvcc && GCC_RUNTIME.contains(&name)) {
            Self::Sysroot
        } else {
            Self::Dependency
        }
    }

    pub fn name(&self) -> &str {
        match self {
            Self::Sysroot => "sysroot",
            Self::Llvm => "LLVM",
            Self::Gcc => "GCC",
            Self::Cuda => "CUDA",
            Self::Library(name) => name,
            Self::Dependency => "dependencies",
            Self::Package => "packages",
            Self::Setup => "set-up",
        }
    }
}
