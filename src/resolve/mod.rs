//! From a request to a lock entry. Nothing outside this module reads a channel's index.

mod index;
mod wanted;

use std::collections::BTreeSet;

use itertools::Itertools;
use rattler_conda_types::{GenericVirtualPackage, MatchSpec, PackageName, RepoDataRecord};
use rattler_solve::{SolverImpl, SolverTask, resolvo};

use crate::descriptor::{Descriptor, reference};
use crate::digest::Digest;
use crate::error::{Error, Result};
use crate::lock::{self, Archive, Base, Locked, Source, System};
use crate::manifest::Request;
use crate::net::Network;
use crate::platform::Platform;
use crate::recipe::SYSTEM_PROGRAMS;
use crate::registry::{Access, Repository};
use crate::version::{Series, Version};

pub use index::Index;
use index::name;
use wanted::{Wanted, spec};

/// The oldest glibc that the toolchain's own programs must run on, unless `host.glibc` is newer.
const TOOLCHAIN_GLIBC: Series = (2, 28);
/// The oldest whose loader can be told a program's name, as toolchains in Nix need.
const SYSTEM_GLIBC: Series = (2, 34);
const SYSTEM_LIBRARIES: [&str; 3] = ["ca-certificates", "libgcc", "libstdcxx"];

/// Resolves one toolchain, keeping the archives of `previous` wherever they still fit.
pub fn resolve(
    index: &Index,
    request: &Request,
    platform: Platform,
    previous: Option<&Locked>,
) -> Result<Locked> {
    let wanted = Wanted { index, request, platform, previous };
    let (llvm, llvm_specs) = wanted.llvm()?;
    let (cuda, cuda_specs) = wanted.cuda()?;
    let specs = [llvm_specs, cuda_specs, wanted.host()?, wanted.packages()?].concat();

    let pinned = previous.map_or(&[][..], |locked| &locked.archives);
    let records = without_icu(index.closure(platform, specs.clone(), !request.packages.is_empty())?);
    let archives =
        solve(specs, &records, pinned, virtual_packages(&request.glibc, platform)).map_err(|error| {
            error.context(format!("no set of packages satisfies {}", request.name())).hint(
                "loosen or remove the entry of [packages], cuda.libraries or llvm.tools that is named above",
            )
        })?;
    Ok(Locked { name: request.name(), platform, request: lock::terms(request), llvm, cuda, archives })
}

/// Resolves the system that runs toolchains, and programs built for `glibc`.
pub fn resolve_system(
    index: &Index,
    glibc: &Version,
    platform: Platform,
    previous: Option<&System>,
) -> Result<System> {
    let sysroot = format!(
        "sysroot_{platform} >={},<={}",
        Version::from(SYSTEM_GLIBC),
        Version::from(glibc.series().max(SYSTEM_GLIBC))
    );
    let specs: Vec<_> = SYSTEM_PROGRAMS
        .iter()
        .chain(&SYSTEM_LIBRARIES)
        .chain([&&*sysroot])
        .map(|text| spec(text))
        .try_collect()?;
    let pinned = previous.map_or(&[][..], |system| &system.archives);
    let records = index.closure(platform, specs.clone(), false)?;
    let mut archives = solve(specs, &records, pinned, virtual_packages(glibc, platform))
        .map_err(|error| error.context(format!("the channel has no shell and basic tools for {platform}")))?;
    archives.retain(|archive| !archive.name.starts_with("kernel-headers"));
    Ok(System { platform, glibc: glibc.clone(), archives })
}

pub fn resolve_base(network: &Network, image: &str) -> Result<Base> {
    let Descriptor { media_type, digest, size, .. } =
        Repository::new(network, &reference(image)?, Access::Pull)
            .resolve()
            .map_err(|error| error.context(format!("could not lock the base image {image}")))?;
    Ok(Base { image: image.to_owned(), media_type, digest, size })
}

fn solve(
    specs: Vec<MatchSpec>,
    records: &Vec<RepoDataRecord>,
    pinned: &[Archive],
    virtual_packages: Vec<GenericVirtualPackage>,
) -> Result<Vec<Archive>> {
    let pinned: BTreeSet<&str> = pinned.iter().map(|archive| &*archive.file).collect();
    let locked_packages = records.iter().filter(|record| pinned.contains(&*file(record))).collect();
    let task = SolverTask { specs, locked_packages, virtual_packages, ..SolverTask::from_iter([records]) };
    let solution = resolvo::Solver.solve(task).map_err(|error| Error::bad_request(error.to_string()))?;
    // `cuda-version` only ties the others together, and holds no files.
    let archives = solution.records.iter().filter(|record| name(record) != "cuda-version").map(archive);
    Ok(archives.collect::<Result<BTreeSet<_>>>()?.into_iter().collect())
}

/// LLVM loads libxml2, whose builds come with and without 15 MB of Unicode tables.
fn without_icu(mut records: Vec<RepoDataRecord>) -> Vec<RepoDataRecord> {
    let needs_icu = |record: &RepoDataRecord| {
        record.package_record.depends.iter().any(|needed| needed.starts_with("icu"))
    };
    let release =
        |record: &RepoDataRecord| (name(record).to_owned(), record.package_record.version.to_string());
    let lean = records.iter().filter(|record| name(record).starts_with("libxml2") && !needs_icu(record));
    let lean: BTreeSet<_> = lean.map(release).collect();
    records.retain(|record| !(needs_icu(record) && lean.contains(&release(record))));
    records
}

/// The machine that the solver assumes. It comes from the manifest, so a lock is the same wherever it is made.
fn virtual_packages(glibc: &Version, platform: Platform) -> Vec<GenericVirtualPackage> {
    let glibc = Version::from(glibc.series().max(TOOLCHAIN_GLIBC)).to_string();
    let processor = platform.triple().split('-').next().unwrap_or_default();
    let packages = [
        ("__unix", "0", "0"),
        ("__linux", "4.18", "0"),
        ("__glibc", &glibc, "0"),
        ("__archspec", "1", processor),
    ];
    let package = |(name, version, build): (&str, &str, &str)| GenericVirtualPackage {
        name: PackageName::new_unchecked(name),
        version: version.parse().expect("a dotted number is a conda version"),
        build_string: build.parse().expect("these are valid build strings"),
    };
    packages.into_iter().map(package).collect_vec()
}

fn file(record: &RepoDataRecord) -> String {
    format!("{}/{}", record.package_record.subdir, record.identifier)
}

fn archive(record: &RepoDataRecord) -> Result<Archive> {
    let package = &record.package_record;
    let (Some(size), Some(sha256)) = (package.size, package.sha256) else {
        return Err(Error::new(format!(
            "the channel's index gives no size or SHA-256 for {}",
            record.identifier
        ))
        .hint("ask for a newer version under [packages]"));
    };
    Ok(Archive {
        name: name(record).parse()?,
        version: package.version.to_string(),
        source: Source::CondaForge,
        file: file(record).parse()?,
        size,
        sha256: Digest(sha256.into()),
        license: package.license.clone(),
    })
}
