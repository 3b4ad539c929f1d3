//! The toolchain that the driver stands in: its files and its programs.

pub(crate) mod fatbinary;
pub mod loader;
pub mod project;
mod settings;

use std::path::{Path, PathBuf};

pub use settings::Settings;

use crate::args::Driver;
use crate::error::Result;
use crate::exec::Tool;
use crate::words::Words;

pub const REAL_CLANG: &str = "bin/clang.real";
pub const REAL_FATBINARY: &str = "bin/fatbinary.real";
pub const DEVICE_QUERY: &str = "bin/__nvcc_device_query";
pub const SETTINGS: &str = "share/cuclang/driver.conf";
pub const LINK_SCRIPT: &str = "share/cuclang/link.ld";
/// Compiler caches take it for a header of nvcc's compiles, and then reuse no result without preprocessing.
pub const VOLATILE_HEADER: &str = "share/cuclang/volatile.h";
/// Starts the standard streams in a shared library that uses the system's libstdc++.
pub const STREAMS_SOURCE: &str = "share/cuclang/streams.cpp";
/// Holds the key of the toolchain that Bazel knows of. It looks at no compiler or system header for changes.
pub const BAZEL_VARIABLE: &str = "CUCLANG_BAZEL_KEY";

pub struct Toolchain {
    pub root: PathBuf,
    pub settings: Settings,
    pub(crate) project: Option<project::Project>,
}

impl Toolchain {
    pub fn at(root: &Path) -> Result<Self> {
        Ok(Self {
            root: root.to_owned(),
            settings: Settings::read(root)?,
            project: project::Project::of(root),
        })
    }

    pub(crate) fn check_current(&self) -> Result<()> {
        self.project.iter().try_for_each(project::Project::check_current)?;
        if std::env::var_os(BAZEL_VARIABLE).is_some_and(|key| key != *self.settings.key) {
            fail!(
                "the toolchain has changed; write Bazel's settings again with `cuclang env --format bazelrc`"
            );
        }
        Ok(())
    }

    pub(crate) fn program(&self, name: &str) -> PathBuf {
        self.root.join("bin").join(name)
    }

    /// Clang's own driver, which tells C from C++ by the name that it is called by.
    pub(crate) fn clang(&self, driver: Driver) -> Tool {
        let clang = loader::tool(&self.root, &self.root.join(REAL_CLANG), &self.program(driver.clang_name()));
        // Clang would take the loader for its own program.
        clang.lead(loader::is_present(&self.root).then_some("-no-canonical-prefixes"))
    }

    /// One of the jobs that clang's driver plans, which begin with `-cc1`.
    pub(crate) fn clang_job(&self, words: Words) -> Tool {
        loader::tool(&self.root, &self.root.join(REAL_CLANG), &self.program("clang")).args(words)
    }
}

pub(crate) fn mapped(file: &Path) -> Option<memmap2::Mmap> {
    // SAFETY: a build that rewrites a file while it is being read is already broken.
    file.is_file().then(|| unsafe { memmap2::Mmap::map(&std::fs::File::open(file).ok()?).ok() }).flatten()
}
