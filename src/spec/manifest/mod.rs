//! `cuclang.toml`: what the user asks for.

mod advice;
mod axis;
mod document;
pub mod edit;
mod origin;
mod parse;
pub mod schema;

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use itertools::Itertools;
use serde::{Deserialize, Serialize};

use crate::base::error::{Error, Result, suggest};
use crate::base::files;
use crate::base::platform::Platform;
use crate::base::version::{Series, Version};
use crate::net::source::Source;
use crate::spec::arch::Arch;
use crate::spec::catalog::Component;

pub use axis::cuda_version;
pub use origin::Origin;
pub use parse::variable_name;

pub const FILE_NAME: &str = "cuclang.toml";
const DEFAULT_LLVM: u32 = 22;
const DEFAULT_CUDA: Series = (12, 9);
pub const DEFAULT_ARCH: Arch = Arch::forward(80);
const DEFAULT_GLIBC: Series = (2, 28);
const LARGEST: u64 = 256 << 10;

#[derive(Debug, PartialEq)]
pub struct Manifest {
    /// One request, or one for each entry of the matrix.
    pub requests: Vec<Request>,
    /// The entry that `[llvm]` and `[cuda]` name, which is used when no other is chosen.
    default: Option<String>,
    pub platforms: BTreeSet<Platform>,
    pub image: ImageSettings,
    pub sandbox: SandboxSettings,
}

#[derive(Debug, PartialEq)]
pub struct ImageSettings {
    pub base: Option<String>,
    pub env: BTreeMap<String, String>,
    /// Tools and packages that are only for developers.
    pub exclude: Vec<String>,
    pub labels: BTreeMap<String, String>,
    pub user: Option<String>,
    pub workdir: Option<String>,
}

/// It has no paths: only the user's own flags can show a sandbox more of the machine's files.
#[derive(Debug, PartialEq)]
pub struct SandboxSettings {
    pub network: bool,
    /// The names of the variables to pass in.
    pub env: Vec<String>,
}

/// One toolchain, as asked for.
#[derive(Clone, Debug, PartialEq)]
pub struct Request {
    pub llvm: Version,
    pub llvm_origin: Origin,
    pub cuda: Version,
    pub cuda_origin: Origin,
    /// The release of NVIDIA's own cuDNN archives.
    pub cudnn: Option<Version>,
    pub archs: BTreeSet<Arch>,
    pub dialect: Dialect,
    /// Whether NVIDIA's own compiler is locked too.
    pub nvcc: bool,
    pub tools: BTreeSet<&'static Component>,
    pub libraries: BTreeSet<&'static Component>,
    pub glibc: Version,
    pub libstdcxx: Option<Version>,
    pub sysroot: Sysroot,
    pub env: BTreeMap<String, String>,
    /// Searched in this order, before conda-forge.
    pub channels: Vec<Source>,
    /// Further packages of the channels, each with its version constraint.
    pub packages: BTreeMap<String, String>,
}

/// Which code is taken.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Dialect {
    /// What nvcc takes.
    Nvcc,
    /// Only what upstream clang takes.
    Clang,
}

/// Whose C and C++ libraries programs are built against.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Sysroot {
    #[default]
    Locked,
    /// This machine's, with all else that it has installed.
    System,
}

impl Manifest {
    /// The nearest manifest in `start` or above it.
    pub fn find(start: &Path) -> Option<PathBuf> {
        start.ancestors().map(|dir| dir.join(FILE_NAME)).find(|path| path.is_file())
    }

    pub fn read(path: &Path) -> Result<Self> {
        Self::parse(path, &Self::text(path)?)
    }

    pub fn parse(path: &Path, text: &str) -> Result<Self> {
        parse::manifest(path, text)
    }

    pub fn text(path: &Path) -> Result<String> {
        files::read_text(path, LARGEST).map_err(|error| {
            Error::bad_request("could not read the manifest")
                .because(error)
                .hint("a manifest is a UTF-8 text file; `cuclang init` writes one")
        })
    }

    pub fn glibc(&self) -> &Version {
        &self.requests[0].glibc
    }

    /// The request that `--toolchain` names, or else the only or default one.
    pub fn select(&self, name: Option<&str>) -> Result<&Request> {
        let names = self.requests.iter().map(Request::name).collect_vec();
        let Some(name) = name.or(self.default.as_deref()) else {
            return Err(Error::bad_request("the manifest has several toolchains")
                .hint(format!("pick one with --toolchain: {}", names.join(", "))));
        };
        self.requests.iter().find(|request| request.name() == name).ok_or_else(|| {
            Error::bad_request(format!("the manifest has no toolchain `{name}`"))
                .hint(suggest(name, names.iter().map(String::as_str)))
        })
    }
}

impl Request {
    pub fn name(&self) -> String {
        format!("llvm{}-cuda{}", self.llvm, self.cuda)
    }

    pub fn image_name(&self) -> String {
        format!("localhost/cuclang:{}", self.name())
    }

    pub fn has_tool(&self, name: &str) -> bool {
        self.tools.iter().any(|tool| tool.name == name)
    }

    pub fn has_library(&self, name: &str) -> bool {
        self.libraries.iter().any(|library| library.name == name)
    }

    /// What to say of each `path` that is not on this machine.
    pub fn missing_folders(&self) -> impl Iterator<Item = Error> {
        [&self.llvm_origin, &self.cuda_origin].into_iter().filter_map(|origin| match origin {
            Origin::Folder { root, .. } => files::check_present(root).err(),
            _ => None,
        })
    }

    /// A commented manifest with this request's versions and architectures.
    pub fn starter_manifest(&self) -> String {
        let archs = self.archs.iter().map(|arch| format!("\"{arch}\"")).join(", ");
        format!(
            include_str!("starter.toml"),
            llvm = self.llvm,
            cuda = self.cuda,
            archs = archs,
            schema = schema::FILE_NAME
        )
    }
}

impl Default for Request {
    fn default() -> Self {
        Self {
            llvm: DEFAULT_LLVM.into(),
            llvm_origin: Origin::Channel,
            cuda: DEFAULT_CUDA.into(),
            cuda_origin: Origin::Channel,
            cudnn: None,
            archs: [DEFAULT_ARCH].into(),
            dialect: Dialect::Nvcc,
            nvcc: false,
            tools: BTreeSet::new(),
            libraries: BTreeSet::new(),
            glibc: DEFAULT_GLIBC.into(),
            libstdcxx: None,
            sysroot: Sysroot::Locked,
            env: BTreeMap::new(),
            channels: Vec::new(),
            packages: BTreeMap::new(),
        }
    }
}
