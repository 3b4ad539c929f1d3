//! Which files of each archive a toolchain keeps.
//!
//! In names and patterns, `{llvm}` is LLVM's major version, `{platform}` the platform's name,
//! `{triple}` its target, and `{cuda}` the folder of CUDA's headers and libraries in a conda package.

mod conda;
mod vendor;

use crate::base::error::{Error, Result};
use crate::base::platform::Platform;
use crate::spec::lock::{Archive, Locked, WHOLE_CUDA, WHOLE_LLVM};
use crate::spec::manifest::Request;
use crate::store::archive::{Keep, glob_set};
use crate::store::folder::Folder;
use cuclang_cc::toolchain::DEVICE_QUERY;

pub use conda::{OLD_TINFO, SYSTEM_PROGRAMS, is_pruned};

const LIBDEVICE: &str = "nvvm/libdevice/libdevice.10.bc";
const CUDA_TOOLS: &[&str] =
    &["bin/ptxas", "bin/fatbinary", "bin/nvlink", "bin/bin2c", "bin/crt/*", DEVICE_QUERY, LIBDEVICE];

/// What NVIDIA's own compiler needs beyond those.
pub const NVCC_FILES: [&str; 4] = ["bin/nvcc", "bin/nvcc.profile", "bin/cudafe++", "nvvm/bin/cicc"];

#[derive(Default)]
pub struct Recipe {
    pub keep: Keep,
    /// Another line in the manifest would keep more of this archive, so it is worth storing.
    pub retain_archive: bool,
    /// What stands in for the archive.
    pub folder: Option<Folder>,
    /// Patterns that must each match a file, with the entry of the manifest that asks for it.
    essentials: Vec<(String, Option<&'static str>)>,
}

impl Recipe {
    pub fn of(archive: &Archive, request: &Request, locked: &Locked) -> Self {
        match &*archive.name {
            _ if archive.source.is_conda() => Self::of_package(archive, request, locked),
            WHOLE_LLVM => Self::of_llvm(request),
            WHOLE_CUDA => Self::of_toolkit(request),
            component => Self::of_component(component, request),
        }
    }

    /// Fails unless the files that `holder` turned out to have are enough.
    pub fn check<'a>(&self, holder: &str, files: impl Iterator<Item = &'a str> + Clone) -> Result<()> {
        for (pattern, asked_by) in &self.essentials {
            let glob = glob_set([pattern])?;
            if !files.clone().any(|file| glob.is_match(file)) {
                let hint = asked_by.map_or(
                    "check `version`, and that the installation is whole, below at most one top folder"
                        .into(),
                    |name| format!("add it there, or remove \"{name}\" from the manifest"),
                );
                return Err(Error::bad_request(format!("{holder} has no {pattern}")).hint(hint));
            }
        }
        Ok(())
    }
}

fn nvcc_files(request: &Request) -> impl Iterator<Item = &'static str> {
    NVCC_FILES.into_iter().filter(|_| request.nvcc)
}

pub fn expand(pattern: &str, llvm: u32, platform: Platform) -> String {
    pattern
        .replace("{llvm}", &llvm.to_string())
        .replace("{platform}", platform.name())
        .replace("{triple}", platform.triple())
        .replace("{cuda}", platform.cuda_target_dir())
}
