//! What a command line asks for, whether it is written for nvcc or for clang.

pub mod clang;
pub mod nvcc;
mod targets;

use std::collections::BTreeSet;
use std::ffi::{OsStr, OsString};
use std::fs;
use std::path::{Path, PathBuf};

pub use targets::{Gpus, Targets};

use crate::exec::Conduct;
use crate::words::Words;

#[derive(Debug, Default, PartialEq)]
pub struct Invocation {
    pub driver: Driver,
    goals: BTreeSet<Goal>,
    /// Files, and the options that the driver hands on, in order.
    pub arguments: Vec<Argument>,
    pub output: Option<PathBuf>,
    pub output_dir: PathBuf,
    /// What `-x` says the next files are written in.
    language: Option<OsString>,
    pub gpus: Gpus,
    /// `--cuda-host-only` or `--cuda-device-only`.
    pub only: Option<Side>,
    pub relocatable: bool,
    /// Whether nvcc's options were used, so that the code is written for nvcc too.
    pub is_for_nvcc: bool,
    pub dependencies: Dependencies,
    pub symbols: Symbols,
    pub link: Link,
    pub programs: Programs,
    pub conduct: Conduct,
    pub run_arguments: Words,
    /// Where clang's `-MJ` wants an entry of a compilation database.
    pub database_entry: Option<PathBuf>,
    warnings: Vec<String>,
}

/// The program that was called.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Driver {
    #[default]
    Nvcc,
    C,
    Cxx,
    Preprocessor,
}

/// Of several, the first in this order decides what is made.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Goal {
    /// Clang needs nothing from the driver.
    AsTyped,
    Help,
    Version,
    ListArchs,
    ListCodes,
    Dependencies,
    Preprocess,
    /// Clang reads the source and makes no code, as for `-fsyntax-only`.
    Analysis,
    Ptx,
    Cubin,
    Fatbin,
    Assembly,
    Object,
    DeviceLink,
    Library,
    Run,
    Link,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Side {
    Host,
    Device,
}

#[derive(Debug, PartialEq)]
pub enum Argument {
    File(File),
    /// An option with its values, which stay together.
    Option(Scope, Words),
}

#[derive(Debug, PartialEq)]
pub struct File {
    pub path: PathBuf,
    pub kind: Kind,
    /// Clang's name for its language, if the file's name does not tell.
    pub language: Option<OsString>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Kind {
    Cuda,
    C,
    /// C++, or any other language that is compiled for the host alone.
    Host,
    /// Compiled to a precompiled header, and never linked.
    Header,
    Ptx,
    DeviceBinary,
    /// An object, a library, or anything else for the linker.
    Binary,
}

/// What an option is for.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Scope {
    /// Every pass.
    Both,
    Host,
    /// Given for the host compiler. The policy decides whether device passes need it too.
    HostCompiler,
    Device,
    /// The driver acts on it for CUDA sources. Clang gets it as typed for the other files.
    OtherFiles,
    Ptxas,
    Fatbinary,
    Nvlink,
    /// Its place among the files matters.
    Linker,
    Archiver,
}

#[derive(Debug, Default, PartialEq)]
pub struct Dependencies {
    pub wanted: Option<Headers>,
    pub file: Option<PathBuf>,
    /// As they are to stand in the rule.
    pub targets: Words,
    pub phony_targets: bool,
    /// A header that does not exist is listed, as one that Make will generate.
    pub may_be_missing: bool,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Headers {
    All,
    Users,
}

/// How kernels and device variables are named and seen. `None` is the toolkit's default.
#[derive(Debug, Default, PartialEq)]
pub struct Symbols {
    pub static_template_stubs: Option<bool>,
    pub hidden: Option<bool>,
    /// Device functions that no kernel calls stay in the PTX.
    pub keeps_device_functions: bool,
    /// Takes the place of the file's path and options in the names that must be unique to it.
    pub seed: Option<OsString>,
}

#[derive(Debug, Default, PartialEq)]
pub struct Link {
    pub runtime: Runtime,
    pub without_device_runtime: bool,
    pub without_device_link: bool,
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Runtime {
    #[default]
    Static,
    Shared,
    None,
}

/// Programs that the command line names in place of the toolchain's.
#[derive(Debug, Default, PartialEq)]
pub struct Programs {
    pub archiver: Option<PathBuf>,
    pub host_compiler: Option<PathBuf>,
    pub ptxas: Option<PathBuf>,
    pub toolkit: Option<PathBuf>,
}

impl Driver {
    /// Takes links such as `cc` and `c++` as clang does.
    pub fn named(name: &str) -> Self {
        match name {
            "nvcc" => Self::Nvcc,
            _ if name.contains("++") => Self::Cxx,
            _ if name.contains("cpp") => Self::Preprocessor,
            _ => Self::C,
        }
    }

    pub fn clang_name(self) -> &'static str {
        match self {
            Self::C => "clang",
            Self::Cxx | Self::Nvcc => "clang++",
            Self::Preprocessor => "clang-cpp",
        }
    }
}

impl Invocation {
    pub fn goal(&self) -> Goal {
        self.goals.first().copied().unwrap_or(Goal::Link)
    }

    pub fn asks_for(&self, goal: Goal) -> bool {
        self.goals.contains(&goal)
    }

    pub fn is_nvcc(&self) -> bool {
        self.driver == Driver::Nvcc
    }

    pub fn files(&self) -> impl Iterator<Item = &File> + Clone {
        self.arguments.iter().filter_map(|argument| match argument {
            Argument::File(file) => Some(file),
            Argument::Option(..) => None,
        })
    }

    pub fn has_cuda_source(&self) -> bool {
        self.files().any(|file| file.kind == Kind::Cuda)
    }

    pub fn options(&self) -> impl DoubleEndedIterator<Item = (Scope, &[OsString])> {
        self.arguments.iter().filter_map(|argument| match argument {
            Argument::Option(scope, words) => Some((*scope, &words[..])),
            Argument::File(_) => None,
        })
    }

    pub fn flags(&self, scopes: &[Scope]) -> impl DoubleEndedIterator<Item = &OsStr> {
        let chosen = self.options().filter(|(scope, _)| scopes.contains(scope));
        chosen.flat_map(|(_, words)| words).map(OsString::as_os_str)
    }

    /// Whether clang or the linker is given one of these options.
    pub fn has_flag(&self, names: &[&str]) -> bool {
        let mut options = self.options().filter(|(scope, _)| scope.reaches_host_clang());
        options.any(|(_, words)| names.iter().any(|name| words[0] == *name))
    }

    pub fn warnings(&self, root: &Path) -> impl Iterator<Item = String> {
        let is_own = |compiler: &Path| {
            matches!(compiler.to_str(), Some("clang" | "clang++"))
                || fs::canonicalize(compiler).is_ok_and(|real| real.starts_with(root))
        };
        // One compiler must see both the host and the device side of a file.
        let foreign = self.programs.host_compiler.as_deref().filter(|compiler| !is_own(compiler));
        self.warnings.iter().cloned().chain(foreign.map(|compiler| {
            let compiler = compiler.display();
            format!("-ccbin {compiler} has no effect: the toolchain's clang compiles the host code too")
        }))
    }

    fn add(&mut self, scope: Scope, words: Words) {
        self.arguments.push(Argument::Option(scope, words));
    }
}

impl Scope {
    /// Whether clang gets it when it links, or compiles what is not CUDA.
    pub fn reaches_host_clang(self) -> bool {
        matches!(self, Self::Both | Self::Host | Self::HostCompiler | Self::OtherFiles | Self::Linker)
    }
}

impl File {
    pub fn stem(&self) -> &OsStr {
        self.path.file_stem().unwrap_or_default()
    }

    pub fn is_source(&self) -> bool {
        matches!(self.kind, Kind::Cuda | Kind::C | Kind::Host)
    }
}
