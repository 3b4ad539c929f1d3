//! `cuclang.lock`: the exact archives of every toolchain, with no host name or local path but those
//! that the manifest gives.

use std::collections::{BTreeMap, BTreeSet};
use std::io;
use std::path::Path;

use itertools::Itertools;
use serde::{Deserialize, Serialize};
use url::Url;

use crate::digest::{Digest, OciDigest};
use crate::error::{Error, Result};
use crate::files;
use crate::manifest::{Origin, Request};
use crate::platform::Platform;
use crate::rel_path::RelPath;
use crate::source::Source;
use crate::version::Version;

/// The names of archives that are not conda's, and hold all of LLVM or CUDA.
pub const WHOLE_LLVM: &str = "llvm-project";
pub const WHOLE_CUDA: &str = "cuda-toolkit";

const FORMAT: u32 = 1;
const LARGEST: u64 = 4 << 20;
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
    /// Where it lies when there is no mirror, if the manifest said.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub url: Option<Url>,
    pub size: u64,
    pub sha256: Digest,
    pub license: Option<String>,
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
        match files::read_text(path, LARGEST) {
            Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(Self::default()),
            text => Self::parse(path, &text?),
        }
    }

    pub fn write(&self, path: &Path) -> Result<()> {
        // A cloned project could aim the link at any file of the user's.
        if path.is_symlink()
            && !files::read_text(path, LARGEST).is_ok_and(|text| text.contains(HEADER.trim_end()))
        {
            return Err(Error::new("it is a link to something other than a lock").hint("delete the link"));
        }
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

    pub fn parse(path: &Path, text: &str) -> Result<Self> {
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
        let labels = stored.archive.iter().map(|archive| &archive.version);
        let mut labels = labels
            .chain(stored.toolchain.iter().flat_map(|locked| locked.request.iter().chain([&locked.name])));
        if let Some(label) = labels.find(|label| label.contains(char::is_control)) {
            return Err(damaged(&format!("{label:?} holds a control character")));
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

impl Base {
    /// How the names of its blobs in the store begin.
    pub fn key(&self) -> String {
        self.digest.0.short()
    }
}

impl System {
    /// The package that has its glibc.
    pub fn sysroot(&self) -> Option<&Archive> {
        self.archives.iter().find(|archive| archive.name.starts_with("sysroot_"))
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

    pub fn download_size(&self) -> u64 {
        let downloads = self.archives.iter().filter(|archive| archive.source != Source::Folder);
        downloads.map(|archive| archive.size).fold(0, u64::saturating_add)
    }

    /// The archive of this name that is not a conda package.
    pub fn vendors(&self, name: &str) -> Option<&Archive> {
        self.archives.iter().find(|archive| &*archive.name == name && !archive.source.is_conda())
    }
}

impl Archive {
    /// What messages call it.
    pub fn label(&self) -> String {
        format!("{} {}", self.name, self.version)
    }
}

/// The parts of a request that decide its archives. Architectures do not.
pub fn terms(request: &Request) -> Vec<String> {
    let mut terms = vec![
        format!("llvm {}", request.llvm),
        format!("cuda {}", request.cuda),
        format!("glibc {}", request.glibc),
    ];
    for (name, origin) in [("llvm", &request.llvm_origin), ("cuda", &request.cuda_origin)] {
        terms.extend(match origin {
            Origin::Channel => None,
            Origin::Upstream { .. } => Some(format!("{name} source upstream")),
            Origin::Url { url, .. } => Some(format!("{name} url {url}")),
            Origin::Folder { written, .. } => Some(format!("{name} path {}", written.escape_debug())),
        });
        terms.extend(origin.sha256().map(|digest| format!("{name} sha256 {digest}")));
    }
    terms.extend(request.cudnn.iter().map(|version| format!("cudnn {version}")));
    terms.extend(request.channels.iter().map(|channel| format!("channel {channel}")));
    terms.extend(request.libstdcxx.iter().map(|version| format!("libstdcxx {version}")));
    terms.extend(request.tools.iter().map(|tool| format!("tool {}", tool.name)));
    terms.extend(request.libraries.iter().map(|library| format!("library {}", library.name)));
    terms.extend(request.packages.iter().map(|(name, constraint)| format!("package {name} {constraint}")));
    terms
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::fuzz::{damaged, seeded};

    prop_compose! {
        fn archive()(name in "[a-z]{12}", version in r"\PC*", size in 0..1u64 << 40, sha256: [u8; 32], license: Option<String>) -> Archive {
            let file = format!("noarch/{name}.conda").parse().unwrap();
            Archive { name: name.parse().unwrap(), version, source: Source::CondaForge, file, url: None, size, sha256: Digest(sha256), license }
        }
    }

    proptest! {
        #![proptest_config(seeded())]

        #[test]
        fn a_damaged_lock_is_refused_or_reads_back(text in damaged(include_str!("../tests/formats/small.lock"))) {
            if let Ok(lock) = Lock::parse(Path::new("cuclang.lock"), &text) {
                prop_assert_eq!(Lock::parse(Path::new("cuclang.lock"), &lock.render()).unwrap(), lock);
            }
        }

        #[test]
        fn a_lock_reads_back(name in r"\PC*", archives in prop::collection::vec(archive(), 0..6)) {
            let request = terms(&Request::default());
            let system = System { platform: Platform::Linux64, glibc: (2, 28).into(), archives: archives.clone() };
            let locked = Locked { name, platform: Platform::Linux64, request, llvm: 22.into(), cuda: (12, 9).into(), archives };
            let lock = Lock { toolchains: vec![locked.clone(), locked], systems: vec![system], base: None };
            prop_assert_eq!(Lock::parse(Path::new("cuclang.lock"), &lock.render()).unwrap(), lock);
        }
    }
}
