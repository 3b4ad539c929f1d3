//! What is known of each release of clang and CUDA, and of each architecture.

use std::ops::RangeInclusive;

use crate::base::version::Series;

pub struct Clang {
    pub major: u32,
    /// The newest toolkit that it knows, which caps the PTX version that it emits.
    pub newest_cuda: Series,
    /// The libstdc++ that needs the fewest fixes.
    pub best_libstdcxx: u32,
    pub libstdcxx: RangeInclusive<u32>,
}

#[rustfmt::skip]
pub const CLANGS: &[Clang] = &[
    // Clang 18 cannot parse libstdc++ 16's iterators.
    Clang { major: 18, newest_cuda: (12, 3), best_libstdcxx: 13, libstdcxx: 12..=15 },
    Clang { major: 19, newest_cuda: (12, 5), best_libstdcxx: 13, libstdcxx: 12..=16 },
    Clang { major: 20, newest_cuda: (12, 8), best_libstdcxx: 14, libstdcxx: 12..=16 },
    Clang { major: 21, newest_cuda: (12, 8), best_libstdcxx: 14, libstdcxx: 12..=16 },
    Clang { major: 22, newest_cuda: (12, 9), best_libstdcxx: 14, libstdcxx: 12..=16 },
    Clang { major: 23, newest_cuda: (13, 2), best_libstdcxx: 14, libstdcxx: 12..=16 },
];

/// Beyond this, a libstdc++ is untested rather than known to fail.
pub const NEWEST_LIBSTDCXX: u32 = 16;
/// The channel has an older CUDA's compiler tools in no package.
pub const OLDEST_PACKAGED_CUDA: Series = (12, 0);
pub const OLDEST_GLIBC: Series = (2, 17);

pub struct Cuda {
    pub series: Series,
    pub ptx: &'static str,
    /// The driver that came with it, which can therefore compile its PTX.
    pub driver: &'static str,
    /// Whether the support table covers it.
    pub tested: bool,
}

#[rustfmt::skip]
pub const CUDAS: &[Cuda] = &[
    Cuda { series: (11, 8), ptx: "7.8", driver: "520.61.05", tested: false },
    Cuda { series: (12, 0), ptx: "8.0", driver: "525.60.13", tested: false },
    Cuda { series: (12, 1), ptx: "8.1", driver: "530.30.02", tested: false },
    Cuda { series: (12, 2), ptx: "8.2", driver: "535.54.03", tested: false },
    Cuda { series: (12, 3), ptx: "8.3", driver: "545.23.06", tested: false },
    Cuda { series: (12, 4), ptx: "8.4", driver: "550.54.14", tested: true },
    Cuda { series: (12, 5), ptx: "8.5", driver: "555.42.02", tested: false },
    Cuda { series: (12, 6), ptx: "8.5", driver: "560.28.03", tested: true },
    Cuda { series: (12, 8), ptx: "8.7", driver: "570.86.10", tested: false },
    Cuda { series: (12, 9), ptx: "8.8", driver: "575.51.03", tested: true },
    Cuda { series: (13, 0), ptx: "9.0", driver: "580.65.06", tested: true },
    Cuda { series: (13, 1), ptx: "9.1", driver: "590.48.01", tested: false },
    Cuda { series: (13, 2), ptx: "9.2", driver: "595.58.03", tested: true },
];

/// The oldest driver that runs machine code of each major release of CUDA.
pub const DRIVER_FLOORS: &[(u32, u32)] = &[(11, 450), (12, 525), (13, 580)];

pub struct Architectures {
    pub names: &'static [&'static str],
    pub first_clang: u32,
    pub cuda: RangeInclusive<Series>,
}

pub const ONWARDS: Series = (u32::MAX, 0);

#[rustfmt::skip]
pub const ARCHITECTURES: &[Architectures] = &[
    Architectures { names: &["35", "37"], first_clang: 18, cuda: (11, 0)..=(11, 8) },
    Architectures { names: &["50", "52", "53", "60", "61", "62", "70", "72"], first_clang: 18, cuda: (11, 8)..=(12, 9) },
    Architectures { names: &["75", "80", "86", "87", "89", "90"], first_clang: 18, cuda: (11, 8)..=ONWARDS },
    Architectures { names: &["90a"], first_clang: 18, cuda: (12, 0)..=ONWARDS },
    Architectures { names: &["100", "100a", "120", "120a"], first_clang: 20, cuda: (12, 8)..=ONWARDS },
    Architectures { names: &["101", "101a"], first_clang: 20, cuda: (12, 8)..=(12, 9) },
    Architectures { names: &["103", "103a", "121", "121a"], first_clang: 22, cuda: (12, 9)..=ONWARDS },
    Architectures { names: &["88", "110", "110a"], first_clang: 22, cuda: (13, 0)..=ONWARDS },
    Architectures { names: &["100f", "103f", "120f", "121f"], first_clang: 23, cuda: (12, 9)..=ONWARDS },
    Architectures { names: &["110f"], first_clang: 23, cuda: (13, 0)..=ONWARDS },
];

/// The row for a release, or the newest row for a release beyond the table.
pub fn clang(major: u32) -> &'static Clang {
    CLANGS.iter().find(|clang| clang.major >= major).unwrap_or(NEWEST_CLANG)
}

pub fn cuda(series: Series) -> Option<&'static Cuda> {
    CUDAS.iter().find(|cuda| cuda.series == series)
}

pub fn driver_floor(cuda_major: u32) -> Option<u32> {
    DRIVER_FLOORS.iter().find(|(major, _)| *major == cuda_major).map(|(_, floor)| *floor)
}

pub const NEWEST_CLANG: &Clang = &CLANGS[CLANGS.len() - 1];
pub const NEWEST_CUDA: &Cuda = &CUDAS[CUDAS.len() - 1];

/// How clang names the PTX version of a CUDA release.
pub fn ptx_feature(series: Series) -> Option<String> {
    Some(format!("+ptx{}", cuda(series)?.ptx.replace('.', "")))
}
