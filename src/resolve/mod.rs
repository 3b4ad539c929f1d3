//! From a request to a lock entry. Nothing outside this module reads a channel's index.

mod index;
mod wanted;

use std::collections::BTreeSet;

use itertools::Itertools;
use rattler_conda_types::{GenericVirtualPackage, PackageName, RepoDataRecord};
use rattler_solve::{SolverImpl, SolverTask, resolvo};

use crate::digest::Digest;
use crate::error::{Error, Result};
use crate::lock::{self, Archive, Locked, Source};
use crate::manifest::Request;
use crate::platform::Platform;
use crate::version::{Series, Version};

pub use index::Index;
use index::name;
use wanted::Wanted;

/// The oldest glibc that the toolchain's own programs must run on, unless `host.glibc` is newer.
const TOOLCHAIN_GLIBC: Series = (2, 28);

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

    let pinned: BTreeSet<&str> =
        previous.iter().flat_map(|locked| &locked.archives).map(|archive| &*archive.file).collect();
    let is_pinned = |record: &RepoDataRecord| pinned.contains(&*file(record));
    let records = without_icu(index.closure(platform, specs.clone(), !request.packages.is_empty())?);
    let task = SolverTask {
        specs,
        locked_packages: records.iter().filter(|record| is_pinned(record)).collect(),
        virtual_packages: virtual_packages(request, platform),
        ..SolverTask::from_iter([&records])
    };
    let solution = resolvo::Solver.solve(task).map_err(|error| {
        Error::bad_request(format!("no set of packages satisfies {}", request.name())).because(error).hint(
            "loosen or remove the entry of [packages], cuda.libraries or llvm.tools that is named above",
        )
    })?;
    // `cuda-version` only ties the others together, and holds no files.
    let archives = solution.records.iter().filter(|record| name(record) != "cuda-version").map(archive);
    Ok(Locked {
        name: request.name(),
        platform,
        request: lock::terms(request),
        llvm,
        cuda,
        archives: archives.collect::<Result<BTreeSet<_>>>()?.into_iter().collect(),
    })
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
fn virtual_packages(request: &Request, platform: Platform) -> Vec<GenericVirtualPackage> {
    let glibc = Version::from(request.glibc.series().max(TOOLCHAIN_GLIBC)).to_string();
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
