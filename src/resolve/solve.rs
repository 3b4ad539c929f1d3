//! Finds one set of conda packages that fit together.

use std::collections::BTreeSet;

use itertools::Itertools;
use rattler_conda_types::{GenericVirtualPackage, MatchSpec, PackageName, RepoDataRecord};
use rattler_solve::{SolverImpl, SolverTask, resolvo};

use super::index::{Index, name};
use crate::base::digest::Digest;
use crate::base::error::{Error, Result};
use crate::base::platform::Platform;
use crate::base::version::{Series, Version};
use crate::net::source::Source;
use crate::spec::lock::Archive;

/// The oldest glibc that the toolchain's own programs must run on, unless `host.glibc` is newer.
const TOOLCHAIN_GLIBC: Series = (2, 28);

pub struct Problem<'a> {
    pub specs: Vec<MatchSpec>,
    pub pinned: Vec<&'a Archive>,
    pub glibc: &'a Version,
    /// The CUDA that the GPU's driver is taken to run.
    pub cuda: Option<Series>,
    pub platform: Platform,
}

impl Problem<'_> {
    pub fn solve(&self, index: &Index, records: &Vec<RepoDataRecord>) -> Result<Vec<Archive>> {
        let pinned: BTreeSet<_> =
            self.pinned.iter().map(|archive| (&archive.source, &*archive.file)).collect();
        let is_pinned = |record: &&RepoDataRecord| pinned.contains(&(index.source(record), &file(record)));
        let task = SolverTask {
            specs: self.specs.clone(),
            locked_packages: records.iter().filter(is_pinned).collect(),
            virtual_packages: virtual_packages(self.glibc, self.cuda, self.platform),
            ..SolverTask::from_iter([records])
        };
        let solution = resolvo::Solver.solve(task).map_err(|error| Error::bad_request(error.to_string()))?;
        // `cuda-version` only ties the others together, and holds no files.
        let records = solution.records.iter().filter(|record| name(record) != "cuda-version");
        let archives: BTreeSet<_> =
            records.map(|record| archive(index.source(record), record)).try_collect()?;
        Ok(archives.into_iter().collect())
    }
}

/// LLVM loads libxml2, whose builds come with and without 15 MB of Unicode tables.
pub fn without_icu(mut records: Vec<RepoDataRecord>) -> Vec<RepoDataRecord> {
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
fn virtual_packages(glibc: &Version, cuda: Option<Series>, platform: Platform) -> Vec<GenericVirtualPackage> {
    let glibc = Version::from(glibc.series().max(TOOLCHAIN_GLIBC)).to_string();
    let packages = [
        ("__unix", "0", "0"),
        ("__linux", "4.18", "0"),
        ("__glibc", &glibc, "0"),
        ("__archspec", "1", platform.processor()),
    ];
    let package = |(name, version, build): (&str, &str, &str)| GenericVirtualPackage {
        name: PackageName::new_unchecked(name),
        version: version.parse().expect("a dotted number is a conda version"),
        build_string: build.parse().expect("these are valid build strings"),
    };
    let cuda = cuda.map(|series| Version::from(series).to_string());
    packages.into_iter().chain(cuda.as_deref().map(|cuda| ("__cuda", cuda, "0"))).map(package).collect_vec()
}

fn file(record: &RepoDataRecord) -> String {
    format!("{}/{}", record.package_record.subdir, record.identifier)
}

fn archive(source: &Source, record: &RepoDataRecord) -> Result<Archive> {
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
        source: source.clone(),
        file: file(record).parse()?,
        url: None,
        size,
        sha256: Digest(sha256.into()),
        license: package.license.clone(),
    })
}
