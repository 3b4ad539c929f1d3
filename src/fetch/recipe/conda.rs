//! What is kept of conda packages. One that is not listed here, or that the manifest names under
//! `[packages]`, is kept whole.

use super::{CUDA_TOOLS, LIBDEVICE, Recipe, expand, nvcc_files};
use crate::compat::releases::OFFLOAD_BINARY_SINCE;
use crate::spec::lock::{Archive, Locked};
use crate::spec::manifest::Request;
use crate::store::archive::Keep;

struct Rule {
    packages: &'static [&'static str],
    include: &'static [&'static str],
    exclude: &'static [&'static str],
    /// What each entry of `llvm.tools` adds.
    with_tools: &'static [(&'static str, &'static str)],
}

const fn keep(packages: &'static [&'static str], include: &'static [&'static str]) -> Rule {
    Rule { packages, include, exclude: &[], with_tools: &[] }
}

/// The lock's name for ncurses 5, which may stand beside a later one.
pub const OLD_TINFO: &str = "libtinfo5";

const RULES: &[Rule] = &[
    keep(&["clang-{llvm}"], &["bin/clang-{llvm}", "lib/clang/*"]),
    keep(&["libclang-cpp{llvm}.1"], &["lib/libclang-cpp.so.*"]),
    keep(&["libllvm{llvm}"], &["lib/libLLVM*"]),
    Rule {
        with_tools: &[
            ("clangd", "bin/clangd"),
            ("clang-tidy", "bin/clang-tidy-{llvm}"),
            ("clang-tidy", "bin/clang-apply-replacements-{llvm}"),
            ("clang-tidy", "bin/run-clang-tidy"),
        ],
        ..keep(
            &["clang-tools", "clang-scan-deps"],
            &[
                "bin/clang-linker-wrapper-{llvm}",
                "bin/clang-nvlink-wrapper-{llvm}",
                "bin/clang-offload-packager-{llvm}",
                // For --offload-arch=native.
                "bin/nvptx-arch",
                "bin/offload-arch",
                // CMake scans every C++20 file for modules.
                "bin/clang-scan-deps-{llvm}",
            ],
        )
    },
    Rule {
        exclude: &["bin/llvm-exegesis-*"],
        with_tools: &[("llvm-tools", "bin/*"), ("sanitizers", "bin/llvm-symbolizer-{llvm}")],
        ..keep(&["llvm-tools-{llvm}"], &["bin/llvm-ar-{llvm}", "bin/llvm-ranlib-{llvm}"])
    },
    keep(&["lld"], &["bin/ld.lld", "bin/lld"]),
    keep(&["llvm-openmp"], &["include/*", "lib/libomp.so"]),
    keep(&["ld_impl_{platform}"], &["bin/{triple}-ld"]),
    // Before 12.2 this package also holds what the next two do.
    keep(&["cuda-nvcc-tools"], CUDA_TOOLS),
    keep(&["cuda-nvvm-tools"], &[LIBDEVICE]),
    keep(&["cuda-crt-tools"], &["bin/crt/*"]),
    keep(
        &["cuda-crt-dev_{platform}", "cuda-nvcc-dev_{platform}"],
        &["{cuda}/include/crt/*", "{cuda}/include/fatbinary_section.h"],
    ),
    keep(
        &[
            "cuda-cccl_{platform}",
            "cuda-cudart_{platform}",
            "cuda-cudart-dev_{platform}",
            "cuda-cudart-static_{platform}",
            "cuda-driver-dev_{platform}",
        ],
        &["{cuda}/*"],
    ),
    // The stub would let -lcurand link without the library.
    Rule { exclude: &["*/stubs/*"], ..keep(&["libcurand-dev"], &["{cuda}/*"]) },
    Rule {
        exclude: &["*/locale/*", "*/gconv/*", "*/audit/*"],
        ..keep(
            &["sysroot_{platform}", "kernel-headers_{platform}"],
            &[
                "{triple}/sysroot/lib*",
                "{triple}/sysroot/usr/lib",
                "{triple}/sysroot/usr/lib64/*",
                "{triple}/sysroot/usr/include/*",
            ],
        )
    },
    // With no shared libstdc++ to find, every link takes the static one, and so runs anywhere.
    Rule {
        exclude: &["*/libstdc++.so*"],
        ..keep(
            &["libstdcxx-devel_{platform}", "libgcc-devel_{platform}"],
            &["lib/gcc/*", "{triple}/include/*", "{triple}/lib/*"],
        )
    },
    keep(&[OLD_TINFO], &["lib/libtinfo.so.5*"]),
    keep(&["libgcc", "libgcc-ng"], &["lib/*.so.*", "lib/libatomic.so"]),
    keep(
        &["libstdcxx", "libstdcxx-ng", "libzlib", "zstd", "libxml2", "libxml2-16", "libiconv", "liblzma"],
        &["lib/*.so.*"],
    ),
];

/// The packages whose programs a system has. Of the others, it keeps what those load.
#[rustfmt::skip]
pub const SYSTEM_PROGRAMS: [&str; 20] = [
    "bash", BINUTILS, "bubblewrap", "bzip2", "coreutils", "curl", "diffutils", "findutils", "gawk", "git", "grep", "gzip",
    "make", "patch", "pkgconf", "sed", "tar", "unzip", "which", "xz-tools",
];
const BINUTILS: &str = "binutils_impl_{platform}";
/// The toolchain has the linker, and clang assembles.
const BINUTILS_PROGRAMS: &str = "bin/*-{ar,c++filt,nm,objcopy,objdump,ranlib,readelf,size,strings,strip}";
const SYSTEM_FILES: [&str; 5] = [
    "lib/*.so.*",
    "libexec/{coreutils/*,git-core/*}",
    "share/{git-core/templates/*,terminfo/*/{dumb,linux,screen*color,tmux*,vt100,xterm,xterm-256color}}",
    "ssl/*",
    "*/sysroot/lib64/*.so.*",
];
const SYSTEM_UNUSED: [&str; 3] = [
    "*/{scalar,gitk,git-{citool,cvs*,daemon,gui*,http-backend,http-push,imap-send,p4,sh-i18n*,shell,svn}}",
    "lib/libicu{i18n,io,test,tu}.*",
    "lib/lib{gomp,itm,quadmath}.*",
];

impl Recipe {
    pub(super) fn of_package(archive: &Archive, request: &Request, locked: &Locked) -> Self {
        let llvm = locked.llvm.major();
        let expand = |pattern: &str| expand(pattern, llvm, locked.platform);
        let rule = RULES.iter().find(|rule| rule.packages.iter().any(|name| expand(name) == *archive.name));
        let Some(rule) = rule.filter(|_| !request.packages.contains_key(&*archive.name)) else {
            return Self { keep: Keep::everything(true), ..Self::default() };
        };
        let added =
            rule.with_tools.iter().filter(|(tool, _)| request.has_tool(tool)).map(|(_, pattern)| pattern);
        let mut include: Vec<String> =
            rule.include.iter().chain(added).map(|pattern| expand(pattern)).collect();
        if archive.name.starts_with("llvm-tools") && llvm >= OFFLOAD_BINARY_SINCE {
            include.push(expand("bin/llvm-offload-binary-{llvm}"));
        }
        if ["cuda-nvcc-tools", "cuda-nvvm-tools"].contains(&&*archive.name) {
            include.extend(nvcc_files(request).map(String::from));
        }
        let exclude = rule.exclude.iter().map(|pattern| expand(pattern)).collect();
        let keep = Keep { include, exclude, relocate: false };
        Self { keep, retain_archive: !rule.with_tools.is_empty(), ..Self::default() }
    }

    pub fn of_system(archive: &Archive) -> Self {
        let programs = match archive.name.starts_with(BINUTILS.trim_end_matches("{platform}")) {
            true => Some(BINUTILS_PROGRAMS),
            false => SYSTEM_PROGRAMS.contains(&&*archive.name).then_some("bin/*"),
        };
        let include = SYSTEM_FILES.into_iter().chain(programs).map(String::from).collect();
        let keep = Keep { include, exclude: SYSTEM_UNUSED.map(String::from).into(), relocate: true };
        Self { keep, ..Self::default() }
    }
}

/// Whether a package that is not LLVM's has a rule.
pub fn is_pruned(package: &str) -> bool {
    let mut names = RULES.iter().flat_map(|rule| rule.packages);
    names.any(|name| {
        name.strip_suffix("{platform}").map_or(*name == package, |start| package.starts_with(start))
    })
}
