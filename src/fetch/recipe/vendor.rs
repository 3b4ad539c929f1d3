//! What is kept of NVIDIA's components, and of a whole LLVM or CUDA.

use itertools::Itertools;

use super::{CUDA_TOOLS, LIBDEVICE, Recipe, nvcc_files};
use crate::spec::catalog::Component;
use crate::spec::lock::NVIDIAS_TOOLS;
use crate::spec::manifest::{Origin, Request};
use crate::store::archive::Keep;
use crate::store::folder::Folder;

const LLVM_ESSENTIALS: [&str; 2] = ["bin/clang", "lib/clang/{llvm}/include/__clang_cuda_runtime_wrapper.h"];
const LLVM_FILES: [&str; 6] = [
    // Either may be the file that the others are hard links to.
    "bin/clang++",
    "bin/clang-{llvm}",
    "bin/clang-{linker-wrapper,nvlink-wrapper,offload-packager,scan-deps}",
    "bin/llvm-{ar,ranlib,offload-binary}",
    "bin/{nvptx,offload}-arch",
    "lib/clang/{llvm}/include/*",
];
/// Which of them the programs load is known only once they are unpacked.
const LLVM_LIBRARIES: &str = "lib/lib*.so*";
const LLVM_UNUSED: [&str; 2] =
    ["lib/lib{clang.,flang,lldb,LTO,MLIR,mlir,Remarks}*", "bin/llvm-{bolt*,exegesis,mt,tblgen}"];

const CUDA_ESSENTIALS: [&str; 6] =
    ["bin/ptxas", "bin/fatbinary", "bin/nvlink", "include/cuda.h", "lib/libcudart_static.a", LIBDEVICE];
const CUDA_FILES: [&str; 3] = ["include/*", "lib/lib{cudart,cudadevrt,culibos}*", "lib/stubs/libcuda.so"];
const COMPONENT_FILES: [&str; 4] = ["bin/*", "compute-sanitizer/*", "include/*", "lib/*"];
/// As large as the shared libraries, and the channel's packages leave them out too.
const STATIC_LIBRARIES: &str = "lib/*_static*.a";

impl Recipe {
    pub fn of_llvm(request: &Request) -> Self {
        let expand = |pattern: &str| pattern.replace("{llvm}", &request.llvm.major().to_string());
        let folder = folder(&request.llvm_origin, true);
        let always =
            LLVM_ESSENTIALS.into_iter().chain(LLVM_FILES).chain(folder.is_none().then_some(LLVM_LIBRARIES));
        let include = always.chain(request.tools.iter().flat_map(|tool| tool.files).copied()).map(expand);
        Self {
            keep: keep(include, &LLVM_UNUSED),
            folder,
            essentials: essentials(&LLVM_ESSENTIALS, request.tools.iter().copied(), expand),
            ..Self::default()
        }
    }

    pub fn of_toolkit(request: &Request) -> Self {
        let libraries = || request.libraries.iter().copied();
        let include =
            CUDA_TOOLS.iter().chain(&CUDA_FILES).chain(libraries().flat_map(|library| library.files));
        Self {
            keep: keep(include.copied().chain(nvcc_files(request)), &[]),
            folder: folder(&request.cuda_origin, false),
            essentials: essentials(&CUDA_ESSENTIALS, libraries(), str::to_owned),
            ..Self::default()
        }
    }

    pub(super) fn of_component(name: &str, request: &Request) -> Self {
        let libraries = || request.libraries.iter().filter(|library| library.archives.contains(&name));
        let keep = match name {
            NVIDIAS_TOOLS | "libnvvm" => {
                let asked = libraries().flat_map(|library| library.files).copied().chain(nvcc_files(request));
                keep(CUDA_TOOLS.iter().copied().chain(["include/*"]).chain(asked), &[])
            }
            _ if libraries().any(|library| library.is_static()) => keep(COMPONENT_FILES, &[]),
            "cuda_cudart" => keep(COMPONENT_FILES, &[]),
            // Clang includes one of its headers in every compile.
            "libcurand" if !request.has_library("curand") => keep(["include/*"], &[]),
            _ => keep(COMPONENT_FILES, &[STATIC_LIBRARIES]),
        };
        Self { keep, ..Self::default() }
    }
}

fn keep(include: impl IntoIterator<Item: Into<String>>, exclude: &[&str]) -> Keep {
    Keep {
        include: include.into_iter().map_into().collect(),
        exclude: exclude.iter().copied().map_into().collect(),
        relocate: false,
    }
}

fn folder(origin: &Origin, with_libraries: bool) -> Option<Folder> {
    let Origin::Folder { root, .. } = origin else { return None };
    Some(Folder { root: root.clone(), with_libraries })
}

fn essentials(
    always: &[&str],
    asked: impl Iterator<Item = &'static Component>,
    expand: impl Fn(&str) -> String,
) -> Vec<(String, Option<&'static str>)> {
    let asked = asked.filter_map(|component| Some((expand(component.files.first()?), Some(component.name))));
    always.iter().map(|pattern| (expand(pattern), None)).chain(asked).collect()
}
