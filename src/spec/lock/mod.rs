//! `cuclang.lock`: the exact archives of every toolchain, with no host name or local path but those
//! that the manifest gives.

mod changes;
mod file;
mod terms;

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};
use url::Url;

use crate::base::digest::{Digest, OciDigest};
use crate::base::platform::Platform;
use crate::base::rel_path::RelPath;
use crate::base::version::Version;
use crate::net::source::Source;
use crate::spec::manifest::Request;

pub use changes::Change;
pub use terms::terms;

/// The names of archives that are not conda's, and hold all of LLVM or CUDA.
pub const WHOLE_LLVM: &str = "llvm-project";
pub const WHOLE_CUDA: &str = "cuda-toolkit";
/// The component that has `ptxas`.
pub const NVIDIAS_TOOLS: &str = "cuda_nvcc";

#[derive(Debug, Default, PartialEq)]
pub struct Lock {
    pub toolchains: Vec<Locked>,
    /// One for each platform.
    pub systems: Vec<System>,
    pub base: Option<Base>,
}

/// The glibc, shell and basic tools of self-contained images and sandboxes.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct System<A = Archive> {
    pub platform: Platform,
    /// The manifest's `host.glibc`, whose programs it must run.
    pub glibc: Version,
    pub archives: Vec<A>,
}

/// The manifest or index that `image.base` named when it was locked.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields, rename_all = "kebab-case")]
pub struct Base {
    pub image: String,
    pub media_type: String,
    pub digest: OciDigest,
    pub size: u64,
}

/// One toolchain for one platform. On disk its archives are only named, since entries share them.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Locked<A = Archive> {
    pub name: String,
    pub platform: Platform,
    /// What the manifest asked for. The entry is stale once this differs.
    pub request: Vec<String>,
    pub llvm: Version,
    pub cuda: Version,
    pub archives: Vec<A>,
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Archive {
    pub name: RelPath,
    pub version: String,
    pub source: Source,
    /// The path below the source's address.
    pub file: RelPath,
    /// Where it lies when there is no mirror, if the manifest said.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub url: Option<Url>,
    pub size: u64,
    pub sha256: Digest,
    pub license: Option<String>,
}

impl Lock {
    /// The entry that answers `request`, unless it is missing or stale.
    pub fn entry(&self, request: &Request, platform: Platform) -> Option<&Locked> {
        let terms = terms(request);
        let asked = |locked: &&Locked| locked.platform == platform && locked.request == terms;
        self.toolchains.iter().find(asked).filter(|locked| locked.keeps_to(request))
    }

    /// The entry whose pins best suit a request that has changed.
    pub fn closest(&self, request: &Request, platform: Platform) -> Option<&Locked> {
        let terms = terms(request);
        let shared = |locked: &&Locked| locked.request.iter().filter(|term| terms.contains(term)).count();
        self.toolchains.iter().filter(|locked| locked.platform == platform).max_by_key(shared)
    }

    pub fn system(&self, platform: Platform) -> &System {
        self.systems
            .iter()
            .find(|system| system.platform == platform)
            .expect("a fresh lock covers its platforms")
    }

    /// Every archive, once.
    pub fn archives(&self) -> BTreeSet<&Archive> {
        let systems = self.systems.iter().flat_map(|system| &system.archives);
        self.toolchains.iter().flat_map(|locked| &locked.archives).chain(systems).collect()
    }
}

impl Base {
    /// How the names of its blobs in the store begin.
    pub fn key(&self) -> String {
        self.digest.0.short()
    }
}

impl System {
    /// The package that has its glibc.
    pub fn sysroot(&self) -> Option<&Archive> {
        self.archives.iter().find(|archive| archive.is_sysroot())
    }

    /// Its name in the store.
    pub fn key(&self) -> String {
        Digest::of(&(env!("CUCLANG_FINGERPRINT"), self)).short()
    }
}

impl<A> System<A> {
    pub fn with_archives<B>(&self, archives: Vec<B>) -> System<B> {
        System { platform: self.platform, glibc: self.glibc.clone(), archives }
    }
}

impl<A> Locked<A> {
    fn with_archives<B>(&self, archives: Vec<B>) -> Locked<B> {
        Locked {
            name: self.name.clone(),
            platform: self.platform,
            request: self.request.clone(),
            llvm: self.llvm.clone(),
            cuda: self.cuda.clone(),
            archives,
        }
    }
}

impl Locked {
    pub fn archive(&self, name: &str) -> Option<&Archive> {
        self.archives.iter().find(|archive| &*archive.name == name)
    }

    /// The version of the C++ library that programs are built with.
    pub fn libstdcxx(&self) -> Option<Version> {
        self.archive(&format!("libstdcxx-devel_{}", self.platform))?.version.parse().ok()
    }

    /// The series of its Python, such as 3.13.
    pub fn python(&self) -> Option<&str> {
        Some(self.archive("python")?.version.rsplit_once('.')?.0)
    }

    pub fn download_size(&self) -> u64 {
        let downloads = self.archives.iter().filter(|archive| archive.is_download());
        downloads.map(|archive| archive.size).fold(0, u64::saturating_add)
    }

    /// The archive of this name that is not a conda package.
    pub fn vendor_archive(&self, name: &str) -> Option<&Archive> {
        self.archives.iter().find(|archive| &*archive.name == name && !archive.source.is_conda())
    }
}

impl Archive {
    /// What entries call it.
    pub fn id(&self) -> String {
        match &self.source {
            Source::CondaForge => self.file.to_string(),
            other => format!("{other}/{}", self.file),
        }
    }

    /// Its name in the store. What a project supplied never stands in for what a maker did, even
    /// with the same digest, since an install may run the latter.
    pub fn key(&self) -> String {
        if self.source.is_the_projects() { Digest::of(&self.sha256) } else { self.sha256 }.to_string()
    }

    pub fn is_download(&self) -> bool {
        self.source != Source::Folder
    }

    pub fn is_sysroot(&self) -> bool {
        self.name.starts_with("sysroot_")
    }

    /// What messages call it.
    pub fn label(&self) -> String {
        format!("{} {}", self.name, self.version)
    }
}
