//! The projects that the store knows, and what each used when it last ran a command.

use std::collections::BTreeSet;
use std::io;
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};

use cuclang_cc::toolchain::project::{INPUTS, OUTPUTS};
use fs_err as fs;

use super::{Shelf, Store, paths_in};
use crate::base::digest::Digest;
use crate::base::elf::Elf;
use crate::base::error::Result;
use crate::base::files;

const FOLDER: &str = "projects";
const STATES: &str = "states";

/// On disk: a line with the revision, a line with the keys, and the manifest's path.
pub struct KnownProject {
    record: PathBuf,
    pub manifest: PathBuf,
    keys: BTreeSet<String>,
}

impl Store {
    /// Working out the keys would slow every command, so that is done once for each `revision`.
    pub fn register(
        &self,
        manifest: &Path,
        revision: Digest,
        keys: impl FnOnce() -> Vec<String>,
    ) -> Result<()> {
        let manifest = manifest.as_os_str().as_bytes();
        let record = self.root.join(FOLDER).join(Digest::of_bytes(manifest).short());
        let head = format!("{revision}\n");
        if fs::read(&record)
            .is_ok_and(|bytes| bytes.starts_with(head.as_bytes()) && bytes.ends_with(manifest))
        {
            return Ok(());
        }
        let bytes = [head.as_bytes(), keys().join(" ").as_bytes(), b"\n", manifest].concat();
        files::replace_with(&record, |file| Ok(io::Write::write_all(file, &bytes)?))
    }

    /// What outlasts the contents of a project's toolchain: a record of its builds, and what pip has installed.
    pub fn state(&self, key: &str) -> PathBuf {
        self.root.join(STATES).join(key)
    }

    /// Whether programs of a living project may load libraries from an entry that its manifest no longer has.
    pub(super) fn serves_programs(&self, key: &str) -> bool {
        let state = self.state(key);
        let is_served = |program: Elf| program.folders.iter().any(|folder| folder.contains(key));
        state.join(INPUTS[0]).exists()
            && outputs(&state).filter_map(|file| Elf::read(&file).ok()?).any(is_served)
    }

    /// Removes the states of projects that are gone, and the records of files that are.
    pub(super) fn tidy_states(&self) -> io::Result<()> {
        for state in paths_in(&self.root.join(STATES)) {
            let key = state.file_name().unwrap_or_default().to_string_lossy();
            if state.join(INPUTS[0]).try_exists().unwrap_or(true) || self.has(Shelf::Projects, &key) {
                paths_in(&state.join(OUTPUTS))
                    .iter()
                    .filter(|link| !link.exists())
                    .try_for_each(fs::remove_file)?;
            } else if state.is_dir() {
                fs::remove_dir_all(&state)?;
            }
        }
        Ok(())
    }

    pub fn projects(&self) -> Result<Vec<KnownProject>> {
        let records = paths_in(&self.root.join(FOLDER)).into_iter();
        records.filter(|record| record.extension().is_none()).map(KnownProject::read).collect()
    }
}

/// The files that a project's driver has written, and that still exist.
pub fn outputs(state: &Path) -> impl Iterator<Item = PathBuf> {
    paths_in(&state.join(OUTPUTS)).into_iter().filter(|link| link.is_file())
}

impl KnownProject {
    fn read(record: PathBuf) -> Result<Self> {
        let bytes = fs::read(&record)?;
        let mut lines = bytes.splitn(3, |byte| *byte == b'\n').skip(1);
        let keys = String::from_utf8_lossy(lines.next().unwrap_or_default());
        let manifest = std::ffi::OsStr::from_bytes(lines.next().unwrap_or_default()).into();
        Ok(Self { record, manifest, keys: keys.split(' ').map(String::from).collect() })
    }

    /// A manifest that cannot be looked at may well be there.
    pub fn is_gone(&self) -> bool {
        self.manifest.try_exists().is_ok_and(|exists| !exists)
    }

    /// A key also stands for the entries whose names go on after a hyphen.
    pub fn uses(&self, key: &str) -> bool {
        self.keys.contains(key.split('-').next().unwrap_or(key))
    }

    pub fn forget(&self) -> io::Result<()> {
        fs::remove_file(&self.record)
    }
}
