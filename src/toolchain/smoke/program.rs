//! The programs to prove a toolchain with: the built-in ones, or the user's.

use std::path::{Path, PathBuf};

use fs_err as fs;
use itertools::Itertools;
use tempfile::TempDir;

use crate::base::error::{Error, Result};
use crate::base::rel_path::RelPath;

/// A line that begins so lists more source files, and flags, for its program.
const DIRECTIVE: &str = "// smoke:";

macro_rules! sources {
    ($($name:literal),*) => { &[$(($name, include_str!(concat!("programs/", $name)))),*] };
}

/// The slowest to compile come first, after the one that always runs.
const PROGRAMS: &[(&str, &str)] = sources![
    "kernel.cu",
    "thrust.cu",
    "cub.cu",
    "libcudacxx.cu",
    "cooperative_groups.cu",
    "half_wmma.cu",
    "relocatable.cu",
    "overloading.cu",
    "printf.cu"
];
const SUPPORT: &[(&str, &str)] = sources!["smoke.h", "relocatable_library.cu"];

pub struct Suite {
    pub programs: Vec<Program>,
    /// The built-in programs must compile without a warning.
    pub strict: bool,
    _sources: Option<TempDir>,
}

pub struct Program {
    pub name: RelPath,
    pub dir: PathBuf,
    pub sources: Vec<PathBuf>,
    pub flags: Vec<String>,
}

/// The name and text of every built-in file.
pub fn sources() -> impl Iterator<Item = &'static (&'static str, &'static str)> {
    PROGRAMS.iter().chain(SUPPORT)
}

impl Suite {
    pub fn built_in(all: bool) -> Result<Self> {
        let dir = tempfile::tempdir()?;
        for (name, text) in sources() {
            fs::write(dir.path().join(name), text)?;
        }
        let chosen = if all { PROGRAMS } else { &PROGRAMS[..1] };
        let programs = chosen.iter().map(|(name, _)| Program::read(&dir.path().join(name))).try_collect()?;
        Ok(Self { programs, strict: true, _sources: Some(dir) })
    }

    pub fn of_files(files: &[PathBuf]) -> Result<Self> {
        let programs: Vec<_> = files.iter().map(|file| Program::read(file)).try_collect()?;
        if let Some(name) = programs.iter().map(|program| &program.name).duplicates().next() {
            return Err(
                Error::bad_request(format!("two programs are named {name}")).hint("rename one of the files")
            );
        }
        Ok(Self { programs, strict: false, _sources: None })
    }
}

impl Program {
    fn read(file: &Path) -> Result<Self> {
        let unreadable = |error| Error::bad_request("could not read a smoke program").because(error);
        let bytes = fs::read(file).map_err(unreadable)?;
        let text = String::from_utf8_lossy(&bytes);
        let file = fs::canonicalize(file)?;
        let dir = file.parent().expect("a file lies in a folder").to_owned();
        let directives =
            text.trim_start_matches('\u{feff}').lines().filter_map(|line| line.strip_prefix(DIRECTIVE));
        let (others, flags): (Vec<_>, _) = directives
            .flat_map(str::split_whitespace)
            .map(str::to_owned)
            .partition(|word| word.ends_with(".cu"));
        Ok(Self {
            name: file.file_stem().unwrap_or_default().to_string_lossy().parse()?,
            sources: [file].into_iter().chain(others.iter().map(|other| dir.join(other))).collect(),
            dir,
            flags,
        })
    }
}
