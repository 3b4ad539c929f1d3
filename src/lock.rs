//! `cuclang.lock`: the exact archives of every toolchain, with no host name or local path.

use std::collections::{BTreeMap, BTreeSet};
use std::io;
use std::path::Path;

use itertools::Itertools;
use serde::{Deserialize, Serialize};

use crate::digest::{Digest, OciDigest};
use crate::error::{Error, Result};
use crate::files;
use crate::manifest::Request;
use crate::platform::Platform;
use crate::rel_path::RelPath;
use crate::version::Version;

const FORMAT: u32 = 1;
const HEADER: &str = "# Written by `cuclang lock`. Commit this file; do not edit it.\n";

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
    pub size: u64,
    pub sha256: Digest,
    pub license: Option<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Source {
    CondaForge,
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct Stored {
    version: u32,
    base: Option<Base>,
    toolchain: Vec<Locked<RelPath>>,
    #[serde(default)]
    system: Vec<System<RelPath>>,
    archive: BTreeSet<Archive>,
}

impl Lock {
    /// Reads a lock. One that does not exist yet is empty.
    pub fn read(path: &Path) -> Result<Self> {
        match fs_err::read_to_string(path) {
            Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(Self::default()),
            text => Self::parse(path, &text?),
        }
    }

    pub fn write(&self, path: &Path) -> Result<()> {
        files::replace(path, self.render().as_bytes())
    }

    /// The entry that answers `request`, unless it is missing or stale.
    pub fn entry(&self, request: &Request, platform: Platform) -> Option<&Locked> {
        let terms = terms(request);
        self.toolchains.iter().find(|locked| locked.platform == platform && locked.request == terms)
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

    fn parse(path: &Path, text: &str) -> Result<Self> {
        #[derive(Deserialize)]
        struct Format {
            version: u32,
        }
        let damaged = |cause: &str| {
            Error::new(format!("{} is damaged", path.display()))
                .because(cause)
                .hint("restore it from version control, or run `cuclang lock --update` to write it anew")
        };
        let newer = |version: u32| {
            Error::new(format!("{} has format {version}; this cuclang reads format {FORMAT}", path.display()))
                .hint("upgrade cuclang")
        };
        let stored: Stored = toml::from_str(text).map_err(|error| match toml::from_str(text) {
            Ok(Format { version }) if version != FORMAT => newer(version),
            _ => damaged(error.message()).at(path, text, error.span().unwrap_or_default()),
        })?;
        if stored.version != FORMAT {
            return Err(newer(stored.version));
        }
        let by_file: BTreeMap<_, _> = stored.archive.iter().map(|archive| (&archive.file, archive)).collect();
        let look_up = |file: &RelPath| match by_file.get(file) {
            Some(&archive) => Ok(archive.clone()),
            None => Err(damaged(&format!("it has no [[archive]] for {file}"))),
        };
        let all = |files: &[RelPath]| files.iter().map(look_up).collect::<Result<Vec<_>>>();
        let toolchains =
            stored.toolchain.iter().map(|locked| all(&locked.archives).map(|all| locked.with_archives(all)));
        let systems =
            stored.system.iter().map(|system| all(&system.archives).map(|all| system.with_archives(all)));
        Ok(Self { toolchains: toolchains.try_collect()?, systems: systems.try_collect()?, base: stored.base })
    }

    fn render(&self) -> String {
        let files = |archives: &[Archive]| archives.iter().map(|archive| archive.file.clone()).collect();
        let stored = Stored {
            version: FORMAT,
            base: self.base.clone(),
            toolchain: self
                .toolchains
                .iter()
                .map(|locked| locked.with_archives(files(&locked.archives)))
                .collect(),
            system: self.systems.iter().map(|system| system.with_archives(files(&system.archives))).collect(),
            archive: self.archives().into_iter().cloned().collect(),
        };
        HEADER.to_owned() + &toml::to_string_pretty(&stored).expect("a lock is plain data")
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

    pub fn download_size(&self) -> u64 {
        self.archives.iter().map(|archive| archive.size).sum()
    }
}

impl Source {
    pub fn name(self) -> &'static str {
        match self {
            Self::CondaForge => "conda-forge",
        }
    }
}

/// The parts of a request that decide its archives. Architectures do not.
pub fn terms(request: &Request) -> Vec<String> {
    let mut terms = vec![
        format!("llvm {}", request.llvm),
        format!("cuda {}", request.cuda),
        format!("glibc {}", request.glibc),
    ];
    terms.extend(request.libstdcxx.iter().map(|version| format!("libstdcxx {version}")));
    terms.extend(request.tools.iter().map(|tool| format!("tool {}", tool.name)));
    terms.extend(request.libraries.iter().map(|library| format!("library {}", library.name)));
    terms.extend(request.packages.iter().map(|(name, constraint)| format!("package {name} {constraint}")));
    terms
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    prop_compose! {
        fn archive()(name in "[a-z]{12}", version in ".*", size in 0..1u64 << 40, sha256: [u8; 32], license: Option<String>) -> Archive {
            let file = format!("noarch/{name}.conda").parse().unwrap();
            Archive { name: name.parse().unwrap(), version, source: Source::CondaForge, file, size, sha256: Digest(sha256), license }
        }
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(2), ..ProptestConfig::default() })]

        #[test]
        fn a_lock_reads_back(name: String, archives in prop::collection::vec(archive(), 0..6)) {
            let request = terms(&Request::default());
            let system = System { platform: Platform::Linux64, glibc: (2, 28).into(), archives: archives.clone() };
            let locked = Locked { name, platform: Platform::Linux64, request, llvm: 22.into(), cuda: (12, 9).into(), archives };
            let lock = Lock { toolchains: vec![locked.clone(), locked], systems: vec![system], base: None };
            prop_assert_eq!(Lock::parse(Path::new("cuclang.lock"), &lock.render()).unwrap(), lock);
        }
    }
}
