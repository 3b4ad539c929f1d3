//! The working combination that differs least from one that cannot work.

use itertools::{Itertools, iproduct};

use super::Combination;
use super::tables::{self, CLANGS, CUDAS, DRIVER_FLOORS, OLDEST_GLIBC};
use crate::base::version::Version;
use crate::spec::manifest::DEFAULT_ARCH;

/// Names the nearest combination, and the changes that lead to it.
pub fn advice(asked: &Combination) -> String {
    let nearest = to(asked);
    let archs = nearest.archs.iter().map(|arch| format!("\"{arch}\"")).join(", ");
    let driver = nearest.driver.iter().join("");
    let changes = [
        (nearest.llvm != asked.llvm, format!("set llvm.version = \"{}\"", nearest.llvm)),
        (nearest.cuda != asked.cuda, format!("set cuda.version = \"{}\"", Version::from(nearest.cuda))),
        (nearest.archs != asked.archs, format!("set cuda.archs = [{archs}]")),
        (nearest.libstdcxx != asked.libstdcxx, format!("set host.libstdcxx = \"{}\"", nearest.libstdcxx())),
        (nearest.glibc != asked.glibc, format!("set host.glibc = \"{}\"", Version::from(nearest.glibc))),
        (nearest.driver != asked.driver, format!("upgrade the driver to {driver} or later")),
    ];
    let changes = changes.into_iter().filter_map(|(differs, change)| differs.then_some(change)).join(" and ");
    format!("the nearest that works is {nearest}: {changes}")
}

/// Architectures and drivers are the user's hardware, so compilers change before they do.
pub fn to(asked: &Combination) -> Combination {
    let candidates = iproduct!(CLANGS, CUDAS.iter().filter(|cuda| cuda.tested)).map(|(clang, cuda)| {
        let mut candidate = Combination {
            llvm: clang.major,
            cuda: cuda.series,
            libstdcxx: asked
                .libstdcxx
                .map(|major| major.clamp(*clang.libstdcxx.start(), *clang.libstdcxx.end())),
            glibc: asked.glibc.max(OLDEST_GLIBC),
            ..asked.clone()
        };
        candidate.libstdcxx = candidate.libstdcxx.map(|major| major.min(candidate.newest_gcc()));
        let archs = asked.archs.iter().copied().filter(|arch| candidate.arch_obstacle(*arch).is_none());
        candidate.archs = archs.collect();
        if candidate.archs.is_empty() {
            candidate.archs.insert(DEFAULT_ARCH);
        }
        if candidate.driver_obstacle().is_some() {
            candidate.driver = Some(tables::driver_floor(cuda.series.0).unwrap_or(DRIVER_FLOORS[0].1).into());
        }
        candidate
    });
    let cuda_rank = |series| CUDAS.partition_point(|cuda| cuda.series < series);
    let distance = |candidate: &Combination| {
        let steps = [
            candidate.llvm.abs_diff(asked.llvm) as usize,
            cuda_rank(candidate.cuda).abs_diff(cuda_rank(asked.cuda)),
        ];
        (
            asked.archs.difference(&candidate.archs).count(),
            candidate.driver != asked.driver,
            steps.iter().filter(|steps| **steps > 0).count(),
            steps.iter().sum::<usize>(),
        )
    };
    candidates.min_by_key(distance).expect("the tables are not empty")
}
