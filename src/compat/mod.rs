//! Which clang works with which CUDA, architectures, C++ library and driver, and with what fixes.

pub mod attributes;
pub mod fixes;
pub mod gpu;
mod nearest;
pub mod releases;
mod runtime;
mod tables;

use std::collections::BTreeSet;
use std::fmt;

use itertools::Itertools;
use serde::Serialize;

use crate::base::error::{Error, Result};
use crate::base::version::{Series, Version};
use crate::spec::arch::Arch;
use crate::spec::manifest::{Dialect, Origin, Request};

pub use fixes::{Action, Fix};
pub use runtime::Needs;
use tables::{
    ARCHITECTURES, CLANGS, CUDAS, NEWEST_CLANG, NEWEST_CUDA, NEWEST_LIBSTDCXX, OLDEST_PACKAGED_CUDA, ONWARDS,
};
pub use tables::{OLDEST_GLIBC, ptx_feature};

#[derive(Clone, Debug)]
pub struct Combination {
    pub llvm: u32,
    pub cuda: Series,
    pub cuda_is_packaged: bool,
    pub archs: BTreeSet<Arch>,
    pub dialect: Dialect,
    /// Whether NVIDIA's nvcc must work too, with the GCC that the libstdc++ belongs to.
    pub nvcc: bool,
    /// A major version; by default, the best for this clang.
    pub libstdcxx: Option<u32>,
    pub glibc: Series,
    pub driver: Option<Version>,
}

/// What is known of a combination that is not known to fail.
#[derive(Debug, Serialize)]
pub struct Verdict {
    pub libstdcxx: u32,
    /// The parts that the tables cannot vouch for, and that a real compile must probe.
    pub untested: Vec<String>,
    pub fixes: Vec<&'static Fix>,
    /// The oldest driver that runs the machine code.
    pub driver: Option<u32>,
    /// The CUDA release whose PTX version clang emits, and the driver that came with it.
    pub ptx_of: Version,
    pub ptx_driver: Option<&'static str>,
    /// Every architecture that this clang and CUDA can build for, without its `a` and `f` forms.
    pub possible_archs: BTreeSet<Arch>,
}

impl Combination {
    pub fn of(request: &Request) -> Self {
        // A bare "13" means the newest 13.x that is known to work.
        let admitted = CUDAS.iter().filter(|cuda| request.cuda.admits(&cuda.series.into()));
        let newest = admitted.max_by_key(|cuda| cuda.tested);
        Self {
            llvm: request.llvm.major(),
            cuda: newest.map_or(request.cuda.series(), |cuda| cuda.series),
            cuda_is_packaged: request.cuda_origin == Origin::Channel,
            archs: request.archs.clone(),
            dialect: request.dialect,
            nvcc: request.nvcc,
            libstdcxx: request.libstdcxx.as_ref().map(Version::major),
            glibc: request.glibc.series(),
            driver: None,
        }
    }

    /// The verdict, or a refusal with its reason and the nearest combination that works.
    pub fn check(&self) -> Result<Verdict> {
        if let Some(obstacle) = self.obstacle() {
            return Err(Error::bad_request(format!("{self} cannot work"))
                .because(obstacle)
                .hint(nearest::advice(self)));
        }
        let fixes = fixes::all().filter(|fix| fix.applies_to(self)).collect_vec();
        let raised = fixes.iter().find_map(|fix| fix.raises_ptx_to());
        let known = CLANGS.iter().find(|clang| clang.major == self.llvm).map(|clang| clang.newest_cuda);
        let ptx_of = raised.or(known).unwrap_or(self.cuda).min(self.cuda);
        let archs =
            ARCHITECTURES.iter().flat_map(|row| row.names).flat_map(|name| name.parse().map(Arch::forward));
        Ok(Verdict {
            possible_archs: archs.filter(|arch| self.arch_obstacle(*arch).is_none()).collect(),
            libstdcxx: self.libstdcxx(),
            untested: self.untested(),
            fixes,
            driver: tables::driver_floor(self.cuda.0),
            ptx_of: ptx_of.into(),
            ptx_driver: tables::cuda(ptx_of).map(|cuda| cuda.driver),
        })
    }

    pub fn libstdcxx(&self) -> u32 {
        self.libstdcxx.unwrap_or(tables::clang(self.llvm).best_libstdcxx.min(self.newest_gcc()))
    }

    /// The newest tested LLVM and CUDA that could each take the place of its own, as `add` takes them.
    pub fn newer_releases(&self) -> impl Iterator<Item = String> + use<> {
        let works = |other: Self| other.check().is_ok_and(|verdict| verdict.untested.is_empty());
        let llvm =
            CLANGS.iter().rfind(|it| it.major > self.llvm && works(Self { llvm: it.major, ..self.clone() }));
        let cuda =
            CUDAS.iter().rfind(|it| it.series > self.cuda && works(Self { cuda: it.series, ..self.clone() }));
        let llvm = llvm.map(|clang| format!("llvm={}", clang.major));
        llvm.into_iter().chain(cuda.map(|cuda| format!("cuda={}", Version::from(cuda.series))))
    }

    fn newest_gcc(&self) -> u32 {
        if self.nvcc { releases::newest_gcc_for_nvcc(self.cuda) } else { u32::MAX }
    }

    fn obstacle(&self) -> Option<String> {
        self.version_obstacle()
            .or_else(|| self.archs.iter().find_map(|arch| self.arch_obstacle(*arch)))
            .or_else(|| self.host_obstacle())
            .or_else(|| self.driver_obstacle())
    }

    fn version_obstacle(&self) -> Option<String> {
        let cuda = Version::from(self.cuda);
        if self.llvm < CLANGS[0].major {
            Some(format!("the oldest supported LLVM is {}", CLANGS[0].major))
        } else if self.cuda < CUDAS[0].series {
            Some(format!("the oldest supported CUDA is {}", Version::from(CUDAS[0].series)))
        } else if self.cuda < OLDEST_PACKAGED_CUDA && self.cuda_is_packaged {
            Some(format!("conda-forge has no CUDA {cuda}; it needs source = \"upstream\" under [cuda]"))
        } else if self.cuda < NEWEST_CUDA.series && tables::cuda(self.cuda).is_none() {
            Some(format!("NVIDIA never released a CUDA {cuda}"))
        } else {
            None
        }
    }

    fn arch_obstacle(&self, arch: Arch) -> Option<String> {
        let Some(row) = ARCHITECTURES.iter().find(|row| row.names.contains(&&*arch.bare())) else {
            let may_be_new = self.llvm > NEWEST_CLANG.major && self.cuda > NEWEST_CUDA.series;
            return (!may_be_new).then(|| format!("no supported clang and CUDA know {arch}"));
        };
        let (first, last) = (*row.cuda.start(), *row.cuda.end());
        if last != ONWARDS && self.cuda > last {
            Some(format!("CUDA dropped {arch} after {}", Version::from(last)))
        } else if self.cuda < first {
            Some(format!("{arch} needs CUDA {} or later", Version::from(first)))
        } else if self.llvm < row.first_clang {
            Some(format!("{arch} needs LLVM {} or later", row.first_clang))
        } else {
            None
        }
    }

    fn host_obstacle(&self) -> Option<String> {
        let (oldest, newest) = tables::clang(self.llvm).libstdcxx.clone().into_inner();
        let libstdcxx = self.libstdcxx();
        if libstdcxx.max(oldest) > self.newest_gcc() {
            Some(format!(
                "NVIDIA's nvcc {} takes no GCC newer than {}",
                Version::from(self.cuda),
                self.newest_gcc()
            ))
        } else if libstdcxx < oldest {
            Some(format!("the oldest supported libstdc++ is {oldest}"))
        } else if libstdcxx > newest && newest < NEWEST_LIBSTDCXX {
            Some(format!("clang {} cannot compile the headers of a libstdc++ newer than {newest}", self.llvm))
        } else if self.glibc < OLDEST_GLIBC {
            Some(format!("the oldest supported glibc is {}", Version::from(OLDEST_GLIBC)))
        } else {
            None
        }
    }

    fn driver_obstacle(&self) -> Option<String> {
        // A release beyond the table needs at least what the newest one in it does.
        let floor = tables::driver_floor(self.cuda.0.min(NEWEST_CUDA.series.0))?;
        let driver = self.driver.as_ref().filter(|driver| driver.major() < floor)?;
        Some(format!("CUDA {} needs driver {floor} or later, not {driver}", self.cuda.0))
    }

    fn untested(&self) -> Vec<String> {
        let parts = [
            (self.llvm > NEWEST_CLANG.major, format!("LLVM {}", self.llvm)),
            (
                !tables::cuda(self.cuda).is_some_and(|cuda| cuda.tested),
                format!("CUDA {}", Version::from(self.cuda)),
            ),
            (self.libstdcxx() > NEWEST_LIBSTDCXX, format!("libstdc++ {}", self.libstdcxx())),
        ];
        parts.into_iter().filter_map(|(untested, part)| untested.then_some(part)).collect()
    }
}

impl fmt::Display for Combination {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(
            f,
            "LLVM {} with CUDA {} for {}",
            self.llvm,
            Version::from(self.cuda),
            self.archs.iter().format(", ")
        )
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use cuclang_cc::fuzz::seeded;

    proptest! {
        #![proptest_config(seeded())]

        #[test]
        fn the_nearest_combination_works_and_a_working_one_is_its_own(
            llvm in 15..26u32,
            cuda in (11..15u32, 0..11u32),
            archs in prop::collection::btree_set(prop::sample::select(&[35, 52, 70, 80, 90, 100, 101, 110, 121, 130]), 1..4),
            libstdcxx in prop::option::of(10..18u32),
            nvcc in any::<bool>(),
            glibc in 12..40u32,
            driver in prop::option::of(470..620u32),
        ) {
            let archs = archs.into_iter().map(Arch::forward).collect();
            let asked = Combination { llvm, cuda, cuda_is_packaged: true, archs, dialect: Dialect::Nvcc, nvcc, libstdcxx, glibc: (2, glibc), driver: driver.map(Version::from) };
            let nearest = nearest::to(&asked);
            prop_assert!(nearest.check().is_ok_and(|verdict| verdict.untested.is_empty()));
            if asked.check().is_ok_and(|verdict| verdict.untested.is_empty()) {
                prop_assert_eq!(nearest.to_string(), asked.to_string());
            }
        }
    }
}
