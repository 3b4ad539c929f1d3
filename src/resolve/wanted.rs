//! From a request to the packages, with versions, that the solver must find.

use std::collections::BTreeSet;

use itertools::Itertools;
use rattler_conda_types::{MatchSpec, ParseStrictness};

use super::index::{Index, name};
use super::{Pick, Resolver};
use crate::base::error::{Error, Result};
use crate::base::platform::Platform;
use crate::base::version::Version;
use crate::compat::releases::{LAST_WITH_OLD_DRIVER, OFFLOAD_BINARY_SINCE};
use crate::compat::{Combination, OLDEST_GLIBC};
use crate::fetch::recipe::expand;
use crate::spec::catalog::Component;
use crate::spec::lock::Locked;
use crate::spec::manifest::Request;

/// What every toolchain needs of CUDA. Their dependencies bring the rest.
const CUDA_CORE: [&str; 4] = [
    "cuda-nvcc-tools",
    "cuda-nvcc-dev_{platform}",
    "cuda-cudart-dev_{platform}",
    "cuda-driver-dev_{platform}",
];
const CURAND_HEADERS: &str = "libcurand-dev";

pub struct Wanted<'a> {
    pub resolver: &'a Resolver<'a>,
    pub index: &'a Index,
    pub request: &'a Request,
    pub platform: Platform,
    /// The entry that this one replaces, whose versions are kept where they still fit.
    pub previous: Option<&'a Locked>,
}

impl Wanted<'_> {
    /// One exact LLVM release that has every package the request needs, and those packages.
    pub fn llvm_packages(&self) -> Result<Pick> {
        let asked = &self.request.llvm;
        let compiler = self.expand("clang-{llvm}");
        let admitted = |package: &str| -> Result<BTreeSet<Version>> {
            Ok(self.versions(package)?.into_iter().filter(|version| asked.admits(version)).collect())
        };
        let mut releases = admitted(&compiler)?;
        if releases.is_empty() {
            return Err(self.absent(format!("LLVM {asked}"), &self.versions("clang")?, "llvm.version"));
        }
        let mut packages = vec![compiler, self.expand("libllvm{llvm}")];
        let mut narrow = |package: String| -> Result<bool> {
            let common = &releases & &admitted(&package)?;
            if !common.is_empty() {
                releases = common.clone();
                packages.push(package);
            }
            Ok(!common.is_empty())
        };
        let lacking =
            |package: &str| Error::bad_request(format!("the channel has no {package} for LLVM {asked}"));
        if narrow("clang-tools".into())? {
            let packer = self.expand("llvm-tools-{llvm}");
            if asked.major() >= OFFLOAD_BINARY_SINCE && !narrow(packer.clone())? {
                return Err(lacking(&packer).hint("choose another llvm.version"));
            }
        } else if asked.major() > LAST_WITH_OLD_DRIVER || !self.lacks_clang_tools()? {
            return Err(lacking("clang-tools").hint(format!("set llvm.version = \"{}\"", asked.major())));
        }
        // A package of its own from LLVM 23.
        narrow("clang-scan-deps".into())?;
        for tool in &self.request.tools {
            for package in tool.packages.iter().map(|package| self.expand(package)) {
                if !narrow(package.clone())? {
                    let hint =
                        format!("remove \"{}\" from llvm.tools, or choose another llvm.version", tool.name);
                    return Err(lacking(&package).hint(hint));
                }
            }
        }
        let pinned = self.previous.map(|locked| &locked.llvm);
        let release = pinned.filter(|pinned| releases.contains(pinned)).or(releases.last());
        let release = release.expect("narrowing never empties the set").clone();
        // The other builds of clang are forks for Cling and ROOT.
        let build = |package: &str| if package.starts_with("clang") { " default_*" } else { "" };
        let specs = packages.iter().map(|package| spec(&format!("{package} =={release}{}", build(package))));
        Ok(Pick { specs: specs.try_collect()?, version: release, archives: Vec::new() })
    }

    pub fn cuda_packages(&self) -> Result<Pick> {
        let release = Version::from(Combination::of(self.request).cuda);
        let mut packages = CUDA_CORE.map(|package| self.expand(package)).to_vec();
        let series = |package: &String| -> Result<BTreeSet<Version>> {
            Ok(self.versions(package)?.iter().map(|version| version.series().into()).collect())
        };
        let complete =
            packages.iter().map(series).reduce(|a, b| Ok(&a? & &b?)).expect("the list is not empty")?;
        if !complete.contains(&release) {
            return Err(self.absent(format!("complete CUDA {release}"), &complete, "cuda.version"));
        }
        if self.exists_for(CURAND_HEADERS, &release)? {
            packages.push(CURAND_HEADERS.into());
        }
        let mut specs: Vec<_> = packages.iter().map(|package| spec(package)).try_collect()?;
        specs.extend(self.libraries(self.request.libraries.iter().copied(), &release)?);
        Ok(Pick { version: release, archives: Vec::new(), specs })
    }

    /// What a CUDA from elsewhere still takes from the channel.
    pub fn libraries_of_the_channel(&self, cuda: &Version) -> Result<Vec<MatchSpec>> {
        let libraries = self.request.libraries.iter().copied().filter(|library| library.archives.is_empty());
        let (libraries, series) = (libraries.collect_vec(), Version::from(cuda.series()));
        // NVIDIA's programs load it.
        let mut specs = vec![spec("libgcc")?];
        if !libraries.is_empty() || self.versions("cuda-version")?.contains(&series) {
            specs.extend(self.libraries(libraries.into_iter(), &series)?);
        }
        Ok(specs)
    }

    fn libraries(
        &self,
        libraries: impl Iterator<Item = &'static Component>,
        cuda: &Version,
    ) -> Result<Vec<MatchSpec>> {
        let mut specs = Vec::new();
        for library in libraries {
            for package in library.packages {
                if !self.exists_for(package, cuda)? {
                    let hint = format!(
                        "remove \"{}\" from cuda.libraries, or choose another cuda.version",
                        library.name
                    );
                    return Err(Error::bad_request(format!("the channel has no {package} for CUDA {cuda}"))
                        .hint(hint));
                }
                specs.push(spec(package)?);
            }
        }
        specs.push(spec(&format!("cuda-version =={cuda}"))?);
        Ok(specs)
    }

    pub fn host(&self) -> Result<Vec<MatchSpec>> {
        let Self { request, platform, .. } = self;
        let libstdcxx =
            request.libstdcxx.clone().unwrap_or_else(|| Combination::of(request).libstdcxx().into());
        let available = self.versions(&format!("libstdcxx-devel_{platform}"))?;
        let available = &available & &self.versions(&format!("libgcc-devel_{platform}"))?;
        // Both halves of GCC's runtime must come from one release, since they share a folder.
        let pinned = self.previous.and_then(Locked::libstdcxx).filter(|pinned| available.contains(pinned));
        let Some(gcc) = available.iter().chain(&pinned).rfind(|version| libstdcxx.admits(version)) else {
            return Err(self.absent(format!("libstdc++ {libstdcxx}"), &available, "host.libstdcxx"));
        };
        let specs = [
            format!("ld_impl_{platform}"),
            format!("sysroot_{platform} >={},<={}", Version::from(OLDEST_GLIBC), request.glibc),
            format!("libstdcxx-devel_{platform} =={gcc}"),
            format!("libgcc-devel_{platform} =={gcc}"),
        ];
        let compiler = request.nvcc.then(|| format!("gxx_impl_{platform} =={gcc}"));
        specs.iter().chain(&compiler).map(|text| spec(text)).collect()
    }

    pub fn packages(&self) -> Result<Vec<MatchSpec>> {
        let package = |(package, constraint): (&String, &String)| {
            let wanted = spec(&format!("{package} {constraint}"))?;
            if self.index.matching(self.platform, vec![wanted.clone()])?.is_empty() {
                return Err(self.absent(
                    format!("{package} {constraint}"),
                    &self.versions(package)?,
                    "[packages]",
                ));
            }
            Ok(wanted)
        };
        self.request.packages.iter().map(package).collect()
    }

    /// Whether no release at all of this major version has `clang-tools`.
    fn lacks_clang_tools(&self) -> Result<bool> {
        Ok(self.versions("clang-tools")?.iter().all(|version| version.major() != self.request.llvm.major()))
    }

    /// Whether some build of a package accepts this CUDA.
    fn exists_for(&self, package: &str, cuda: &Version) -> Result<bool> {
        let cuda = cuda.to_string().parse().expect("a dotted number is a conda version");
        let accepts = |dependency: &String| {
            let wanted = spec(dependency).ok().and_then(|spec| spec.version);
            !dependency.starts_with("cuda-version ") || wanted.is_none_or(|wanted| wanted.matches(&cuda))
        };
        let records = self.index.matching(self.platform, vec![spec(package)?])?;
        Ok(records.iter().any(|record| record.package_record.depends.iter().all(accepts)))
    }

    fn versions(&self, package: &str) -> Result<BTreeSet<Version>> {
        let records = self.index.matching(self.platform, vec![spec(package)?])?;
        let records = records.iter().filter(|record| name(record) == package);
        Ok(records.filter_map(|record| record.package_record.version.as_str().parse().ok()).collect())
    }

    fn absent(&self, what: String, available: &BTreeSet<Version>, key: &str) -> Error {
        let newest = available.iter().rev().take(16).rev().join(", ");
        let hint = if newest.is_empty() {
            format!("check {key} and host.platforms")
        } else {
            format!("change {key}; the channel's newest are {newest}")
        };
        Error::bad_request(format!("the channel has no {what} for {}", self.platform)).hint(hint)
    }

    fn expand(&self, pattern: &str) -> String {
        expand(pattern, self.request.llvm.major(), self.platform)
    }
}

pub fn spec(text: &str) -> Result<MatchSpec> {
    MatchSpec::from_str(text, ParseStrictness::Lenient).map_err(|error| Error::foreign(&error))
}
