//! Turns the entries of a package's tar streams into numbered files and a list.

use std::collections::{BTreeMap, BTreeSet};
use std::io::{self, BufReader, Read, Write};
use std::path::Path;

use fs_err as fs;
use fs_err::os::unix::fs::OpenOptionsExt;
use globset::{Glob, GlobSet};
use rattler_conda_types::package::{FileMode, PathsJson};
use serde::de::DeserializeOwned;
use serde_json::Value;
use tar::EntryType;

use super::{CHUNK, Contents, Entry, Keep, Kind, Placeholder};
use crate::error::{Error, Result};
use crate::rel_path::RelPath;

const LICENCES: [&str; 2] = ["info/licenses/", "share/licenses/"];

const PATHS: &str = "info/paths.json";
const COMMANDS: &str = "info/link.json";

/// How far to read a tar stream.
#[derive(Clone, Copy, PartialEq)]
pub enum Extent {
    Whole,
    /// What follows the last wanted file is still hashed, but need not be decompressed.
    Wanted,
}

pub struct Extractor<'a> {
    keep: &'a Keep,
    dir: &'a Path,
    include: GlobSet,
    exclude: GlobSet,
    /// Patterns that may still match. A plain name leaves once seen; a wildcard never does.
    awaited: BTreeSet<&'a str>,
    has_licence: bool,
    entries: BTreeMap<RelPath, Kind>,
    buffer: Vec<u8>,
}

impl<'a> Extractor<'a> {
    pub fn new(keep: &'a Keep, dir: &'a Path) -> Result<Self> {
        Ok(Self {
            keep,
            dir,
            include: glob_set(&keep.include)?,
            exclude: glob_set(&keep.exclude)?,
            awaited: keep.include.iter().map(String::as_str).collect(),
            has_licence: false,
            entries: BTreeMap::new(),
            buffer: vec![0; CHUNK],
        })
    }

    pub fn read_tar(&mut self, stream: impl Read, extent: Extent) -> Result<()> {
        for entry in tar::Archive::new(stream).entries()? {
            if extent == Extent::Wanted && self.awaited.is_empty() && self.has_licence {
                break;
            }
            self.read_entry(entry?)?;
        }
        Ok(())
    }

    pub fn finish(mut self) -> Result<()> {
        if self.keep.relocate {
            self.note_placeholders()?;
        }
        let commands = self.note::<Value>(COMMANDS)?.unwrap_or_default()["noarch"]["entry_points"].take();
        let contents = Contents {
            entries: self.entries.into_iter().map(|(path, kind)| Entry { path, kind }).collect(),
            python_commands: serde_json::from_value(commands).unwrap_or_default(),
        };
        contents.write(self.dir)
    }

    fn read_entry(&mut self, mut entry: tar::Entry<impl Read>) -> Result<()> {
        let entry_type = entry.header().entry_type();
        if matches!(entry_type, EntryType::Directory | EntryType::XGlobalHeader) {
            return Ok(());
        }
        let path: RelPath = text(&entry.path_bytes())?.parse()?;
        let is_licence = LICENCES.iter().any(|dir| path.starts_with(dir));
        let is_wanted = self.include.is_match(&path) && !self.exclude.is_match(&path);
        let is_note = self.keep.relocate && [PATHS, COMMANDS].contains(&&*path);
        if !is_licence && !is_note && (!is_wanted || path.starts_with("info/")) {
            return Ok(());
        }
        if self.entries.contains_key(&path) {
            return Err(Error::new(format!("it holds {path} twice")));
        }
        let target = text(&entry.link_name_bytes().unwrap_or_default())?.to_owned();
        let kind = match entry_type {
            EntryType::Regular => self.write_file(&mut entry)?,
            EntryType::Symlink => Kind::Link(target),
            EntryType::Link => self.entries.get(&target.parse::<RelPath>()?).cloned().ok_or_else(|| {
                Error::new(format!("{path} is a hard link to {target}, which was not unpacked"))
            })?,
            other => return Err(Error::new(format!("{path} is not a file or a link, but {other:?}"))),
        };
        self.has_licence |= is_licence;
        self.awaited.remove(&*path);
        self.entries.insert(path, kind);
        Ok(())
    }

    fn write_file(&mut self, entry: &mut tar::Entry<impl Read>) -> Result<Kind> {
        let (blob, size) = (self.entries.len(), entry.size());
        let executable = entry.header().mode()? & 0o100 != 0;
        let mut file = fs::OpenOptions::new()
            .write(true)
            .create_new(true)
            .mode(if executable { 0o555 } else { 0o444 })
            .open(Contents::blob(self.dir, blob))?;
        let mut left = size;
        while left > 0 {
            let chunk = &mut self.buffer[..left.min(CHUNK as u64) as usize];
            entry.read_exact(chunk)?;
            file.write_all(chunk)?;
            left -= chunk.len() as u64;
        }
        Ok(Kind::File { blob, size, executable, placeholder: None })
    }

    /// One of the package's notes on itself. They are kept, so that bundles carry them too.
    fn note<T: DeserializeOwned>(&self, path: &str) -> Result<Option<T>> {
        let Some(Kind::File { blob, .. }) = self.entries.get(path) else { return Ok(None) };
        let file = fs::File::open(Contents::blob(self.dir, *blob))?;
        Ok(Some(serde_json::from_reader(BufReader::new(file)).map_err(io::Error::from)?))
    }

    fn note_placeholders(&mut self) -> Result<()> {
        let listed: PathsJson = self.note(PATHS)?.ok_or_else(|| Error::new(format!("it has no {PATHS}")))?;
        for file in listed.paths {
            let kind = file.relative_path.to_str().and_then(|path| self.entries.get_mut(path));
            if let (Some(Kind::File { placeholder, .. }), Some(noted)) = (kind, file.prefix_placeholder) {
                let binary = noted.file_mode == FileMode::Binary;
                *placeholder = Some(Placeholder { prefix: noted.placeholder, binary });
            }
        }
        Ok(())
    }
}

fn glob_set(patterns: &[String]) -> Result<GlobSet> {
    let globs: Result<Vec<_>, _> = patterns.iter().map(|pattern| Glob::new(pattern)).collect();
    globs.and_then(GlobSet::new).map_err(|error| Error::foreign(&error))
}

fn text(bytes: &[u8]) -> io::Result<&str> {
    str::from_utf8(bytes).map_err(|_| io::Error::other("a name in the archive is not UTF-8"))
}
