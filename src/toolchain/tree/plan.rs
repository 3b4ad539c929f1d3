//! What a toolchain is to be, before it has files.

use std::collections::{BTreeMap, BTreeSet};

use itertools::Itertools;
use serde::{Deserialize, Serialize};

use crate::base::digest::Digest;
use crate::base::error::{Error, Result};
use crate::base::version::Version;
use crate::compat::{Needs, Verdict};
use crate::fetch::recipe::Recipe;
use crate::fetch::role::Role;
use crate::net::source::Source;
use crate::spec::arch::Arch;
use crate::spec::lock::{Archive, Locked};
use crate::spec::manifest::{Request, Sysroot};

/// Takes the place of `bin` on `PATH` when that holds programs which nobody asked for.
pub const ASKED_PROGRAMS: &str = "path";

/// What `sysroot = "system"` takes from the machine instead.
const TARGET_LIBRARIES: [&str; 4] = ["kernel-headers_", "libgcc-devel_", "libstdcxx-devel_", "sysroot_"];

/// Everything that decides a toolchain's files.
pub struct Plan<'a> {
    pub request: &'a Request,
    pub locked: &'a Locked,
    pub verdict: Verdict,
    pub compiler: Compiler,
}

/// One lock entry gives a toolchain for each. Neither holds the other's programs.
#[derive(Clone, Copy, Default, PartialEq, Serialize, Deserialize, clap::ValueEnum)]
#[serde(rename_all = "lowercase")]
pub enum Compiler {
    #[default]
    Clang,
    /// NVIDIA's own nvcc, with GCC for the host
    Nvidia,
}

impl Compiler {
    /// GCC must suit the C++ library, so with the machine's library it is the machine's.
    pub fn has(self, program: &str, sysroot: Sysroot) -> bool {
        self == Self::Clang || sysroot == Sysroot::Locked || program == "nvcc"
    }

    /// The variables that name compilers to build systems, each with its program.
    fn programs(self, takes_nvccs_dialect: bool) -> [(&'static str, &'static str); 3] {
        match self {
            // Projects ask CMake which compiler they have, and many know only NVIDIA's.
            Self::Clang if takes_nvccs_dialect => [("CC", "clang"), ("CXX", "clang++"), ("CUDACXX", "nvcc")],
            Self::Clang => [("CC", "clang"), ("CXX", "clang++"), ("CUDACXX", "clang++")],
            Self::Nvidia => [("CC", "gcc"), ("CXX", "g++"), ("CUDACXX", "nvcc")],
        }
    }
}

/// What a toolchain says of itself.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct Description {
    pub key: String,
    pub llvm: Version,
    pub cuda: Version,
    pub archs: BTreeSet<Arch>,
    /// The CUDA release whose PTX version it emits.
    pub ptx_of: Version,
    pub fixes: Vec<String>,
    /// The folder that goes on `PATH`.
    pub programs: String,
    #[serde(default)]
    pub compiler: Compiler,
    #[serde(default)]
    pub sysroot: Sysroot,
    /// The manifest's `[env]`.
    #[serde(default)]
    pub env: BTreeMap<String, String>,
    /// The series of the Python that the manifest asks for.
    pub python: Option<String>,
}

impl Description {
    pub fn compilers(&self) -> [(&'static str, &'static str); 3] {
        self.compiler.programs(self.fixes.iter().any(|fix| fix == "nvcc-macro"))
    }

    pub fn needs(&self) -> Needs<'_> {
        Needs { cuda: &self.cuda, archs: &self.archs, ptx_of: &self.ptx_of }
    }
}

impl<'a> Plan<'a> {
    pub fn recipes(&self) -> Vec<(&'a Archive, Recipe)> {
        let is_hosts = self.request.sysroot == Sysroot::System;
        let is_wanted = |archive: &&Archive| match Role::of(archive, self.request) {
            Role::Llvm => self.compiler == Compiler::Clang,
            Role::Gcc => self.compiler == Compiler::Nvidia && !is_hosts,
            Role::Sysroot => {
                !is_hosts || !TARGET_LIBRARIES.iter().any(|start| archive.name.starts_with(start))
            }
            _ => true,
        };
        let archives = self.locked.archives.iter().filter(is_wanted);
        archives.map(|archive| (archive, Recipe::of(archive, self.request, self.locked))).collect()
    }

    pub fn check_carries_its_sysroot(&self, output: &str) -> Result<()> {
        if self.request.sysroot == Sysroot::System {
            return Err(Error::bad_request(format!(
                "{output} cannot hold this machine's headers and libraries"
            ))
            .hint(
                "remove `sysroot = \"system\"` from the manifest, and add what you need under [packages]",
            ));
        }
        Ok(())
    }

    /// The packages that are kept whole only because another needs them.
    pub fn dependencies(&self) -> impl Iterator<Item = &'a str> {
        let archives = self.locked.archives.iter();
        archives
            .filter(|archive| Role::of(archive, self.request) == Role::Dependency)
            .map(|archive| &*archive.name)
    }

    /// What LLVM's releases from Ubuntu 22.04 need, which is known before they are fetched.
    pub fn llvm_glibc(&self) -> Option<Version> {
        let is_release =
            |archive: &&Archive| archive.source == Source::Llvm && self.compiler == Compiler::Clang;
        let release = self.locked.archives.iter().find(is_release)?;
        ["/LLVM-", "ubuntu-22.04"].iter().any(|mark| release.file.contains(mark)).then(|| (2, 34).into())
    }

    pub fn describe(&self) -> Description {
        let fixes = self.verdict.fixes.iter().map(|fix| fix.name.to_owned()).collect_vec();
        let has_python = ["python", "pip"].iter().any(|name| self.request.packages.contains_key(*name));
        let inputs = (
            env!("CUCLANG_FINGERPRINT"),
            self.locked,
            &self.request.archs,
            &fixes,
            self.compiler,
            self.request.sysroot,
            &self.request.env,
        );
        Description {
            key: Digest::of(&inputs).short(),
            llvm: self.locked.llvm.clone(),
            cuda: self.locked.cuda.series().into(),
            archs: self.request.archs.clone(),
            ptx_of: self.verdict.ptx_of.clone(),
            fixes,
            programs: if self.dependencies().next().is_some() { ASKED_PROGRAMS } else { "bin" }.into(),
            compiler: self.compiler,
            sysroot: self.request.sysroot,
            env: self.request.env.clone(),
            python: self.locked.python().filter(|_| has_python).map(Into::into),
        }
    }
}
