//! What changed between releases in how LLVM, CUDA and the C++ library are packaged and behave.

use crate::base::version::{Series, Version};

/// The last LLVM that can compile without the programs of `clang-tools`.
pub const LAST_WITH_OLD_DRIVER: u32 = 23;
/// The first LLVM whose offload driver packs device code with a program of `llvm-tools`.
pub const OFFLOAD_BINARY_SINCE: u32 = 22;
/// LLVM's series up to this one have ended, with the releases that are known.
pub const LAST_ENDED: u32 = 22;
/// The first LLVM whose own archives do not load libtinfo.
pub const FIRST_WITHOUT_TINFO: u32 = 19;
/// From here nvcc makes the stubs of kernel templates static, and hides kernels and device variables.
pub const PRIVATE_KERNELS_SINCE: Series = (13, 0);

/// Each toolkit's `crt/host_config.h` refuses a newer one.
pub fn newest_gcc_for_nvcc(cuda: Series) -> u32 {
    let limits = [((13, 0), 15), ((12, 8), 14), ((12, 4), 13), ((12, 0), 12)];
    limits.into_iter().find(|(since, _)| cuda >= *since).map_or(11, |(_, gcc)| gcc)
}

/// Whether the lld of LLVM's own archive loads ICU. 23.1.5 is the first that is known to do without.
pub fn lld_needs_icu(llvm: &Version) -> bool {
    (0..5).any(|patch| *llvm == Version::with_patch((23, 1), patch))
}

/// The newest symbol versions of GCC 8's libstdc++, which the oldest systems with glibc 2.28 have.
/// That of older systems lacks the strings of C++11, and so cannot be shared.
pub fn system_libstdcxx(glibc: Series) -> &'static [&'static str] {
    if glibc >= (2, 28) { &["GLIBCXX_3.4.25", "CXXABI_1.3.11"] } else { &[] }
}
