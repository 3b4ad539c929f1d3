//! What the driver knows of the project whose toolchain it is in.
//!
//! A project's toolchain keeps its path when the manifest changes, so no build system sees the change.
//! The driver refuses to work for a manifest that it is behind, names the manifest in dependency
//! files, and notes what it writes, so that cuclang can mark that as out of date.

use std::env;
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::symlink;
use std::path::{self, Path, PathBuf};

use twox_hash::XxHash3_64;

use crate::error::Result;
use crate::sm::Sm;

/// A link from the toolchain to a folder that has the files below.
pub const STATE: &str = "share/cuclang/project";
/// Links to the manifest and the lock.
pub const INPUTS: [&str; 2] = ["manifest", "lock"];
/// The `fingerprint` that the toolchain answers.
pub const ANSWERED: &str = "answered";
/// Is written each time that the toolchain changes.
pub const STAMP: &str = "stamp";
/// The architectures that the manifest has had, with a line for each list.
pub const FORMER_ARCHS: &str = "former-archs";
/// A folder with a link to each file that the driver has made.
pub const OUTPUTS: &str = "outputs";

pub struct Project(PathBuf);

/// `None` if the project has moved or gone.
pub fn fingerprint(inputs: [impl AsRef<Path>; 2]) -> Option<String> {
    let [manifest, lock] = inputs.map(std::fs::read);
    Some(format!("{:x}", XxHash3_64::oneshot(&[manifest.ok()?, lock.unwrap_or_default()].concat())))
}

impl Project {
    /// A toolchain in an image, a sandbox or a `--prefix` has none.
    pub(crate) fn of(root: &Path) -> Option<Self> {
        Some(Self(root.join(STATE))).filter(|project| project.0.join(INPUTS[0]).exists())
    }

    pub(crate) fn check_current(&self) -> Result<()> {
        if fingerprint(INPUTS.map(|name| self.0.join(name)))
            != std::fs::read_to_string(self.0.join(ANSWERED)).ok()
        {
            fail!(
                "{} or its lock has changed since this toolchain was installed\n\
                 Run `cuclang install` there. If this error stays, the manifest no longer has this toolchain, \
                 so configure the build again under `cuclang run`.",
                self.0.join(INPUTS[0]).read_link()?.display()
            );
        }
        Ok(())
    }

    /// CMake copies the manifest's architectures into its cache, and would go on asking for those.
    pub(crate) fn check_archs(&self, asked: impl Iterator<Item = Sm>, current: &[Sm]) -> Option<String> {
        let list = |archs: Vec<Sm>| archs.iter().map(Sm::to_string).collect::<Vec<_>>().join(";");
        let asked = Some(list(asked.collect())).filter(|asked| *asked != list(current.to_vec()))?;
        std::fs::read_to_string(self.0.join(FORMER_ARCHS)).ok()?.lines().find(|former| *former == asked)?;
        let here = env::current_dir().ok()?;
        let cache_in = |dir| Some((dir, std::fs::read(Path::join(dir, "CMakeCache.txt")).ok()?));
        let (build, cache) = here.ancestors().find_map(cache_in)?;
        // A value from the command line has another comment.
        let copied = format!("//CUDA architectures\nCMAKE_CUDA_ARCHITECTURES:STRING={asked}\n");
        memchr::memmem::find(&cache, copied.as_bytes()).map(|_| {
            format!(
                "this build folder has the architectures that the manifest had before, {asked}\n\
                 Run `cmake {:?} '-DCMAKE_CUDA_ARCHITECTURES={}'`, or the same with those that you want.",
                build,
                list(current.to_vec())
            )
        })
    }

    /// The files that change when the toolchain should, or has.
    pub(crate) fn inputs(&self) -> impl Iterator<Item = PathBuf> {
        INPUTS.into_iter().chain([STAMP]).map(|name| self.0.join(name))
    }

    /// In a read-only store the toolchain cannot change, so a failure loses nothing.
    pub(crate) fn note(&self, outputs: Vec<PathBuf>) {
        // Cargo runs a build script again if its sources are newer than this file.
        let cargos = env::var_os("OUT_DIR").map(|dir| Path::new(&dir).with_file_name("output"));
        let cargos = cargos.filter(|_| env::var_os("CARGO").is_some());
        let outputs = outputs.into_iter().filter(|file| file.is_file()).chain(cargos);
        for output in outputs.filter_map(|file| path::absolute(file).ok()) {
            let name = format!("{:x}", XxHash3_64::oneshot(output.as_os_str().as_bytes()));
            let _ = symlink(output, self.0.join(OUTPUTS).join(name));
        }
    }
}
