//! Turns the entries of tar streams into numbered files and a list.

use std::collections::{BTreeMap, BTreeSet};
use std::io::{self, BufReader, Read, Write};
use std::path::Path;

use fs_err as fs;
use fs_err::os::unix::fs::OpenOptionsExt;
use indicatif::HumanBytes;
use rattler_conda_types::package::{FileMode, PathsJson};
use serde::Deserialize;
use serde::de::DeserializeOwned;
use tar::EntryType;

use super::keep::{COMMANDS_NOTE, PATHS_NOTE, is_licence};
use super::limits::{Budget, LARGEST_NOTE, Meter};
use super::{Contents, Entry, Keep, Kind, Placeholder, plain_name};
use crate::base::error::{Error, Result};
use crate::base::files::CHUNK;
use crate::base::inventory::{Inventory, Stamper};
use crate::base::rel_path::{LONGEST_PATH, RelPath};

#[derive(Clone, Copy, PartialEq)]
pub enum Stream {
    Package,
    /// What follows the last wanted file is still hashed, but need not be decompressed.
    Payload,
    /// Its names are not yet those of a package.
    Vendor,
}

pub struct Extractor<'a> {
    relocate: bool,
    dir: &'a Path,
    is_wanted: Box<dyn Fn(&str) -> bool>,
    /// Patterns that may still match. A plain name leaves once seen; a wildcard never does.
    awaited: BTreeSet<&'a str>,
    has_licence: bool,
    entries: BTreeMap<RelPath, Kind>,
    budget: Budget,
    buffer: Vec<u8>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Commands {
    noarch: EntryPoints,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct EntryPoints {
    entry_points: Vec<String>,
}

impl<'a> Extractor<'a> {
    /// `size` is the archive's own.
    pub fn new(keep: &'a Keep, size: u64, dir: &'a Path) -> Result<Self> {
        Ok(Self {
            relocate: keep.relocate,
            dir,
            is_wanted: Box::new(keep.matcher()?),
            awaited: keep.include.iter().map(String::as_str).collect(),
            has_licence: false,
            entries: BTreeMap::new(),
            budget: Budget::for_archive(size),
            buffer: vec![0; CHUNK],
        })
    }

    pub fn add_file(&mut self, path: RelPath, bytes: impl Read, size: u64, executable: bool) -> Result<()> {
        let kind = self.write_file(bytes, size, executable)?;
        self.add(path, kind)
    }

    pub fn add(&mut self, path: RelPath, kind: Kind) -> Result<()> {
        if self.entries.contains_key(&path) {
            return Err(Error::new(format!("it holds {path} twice")));
        }
        self.has_licence |= is_licence(&path);
        self.awaited.remove(&*path);
        self.entries.insert(path, kind);
        Ok(())
    }

    pub fn finish(mut self) -> Result<Inventory> {
        if self.relocate {
            self.note_placeholders()?;
        }
        let commands = self.note::<Commands>(COMMANDS_NOTE)?.unwrap_or_default();
        let contents = Contents {
            entries: self.entries.into_iter().map(|(path, kind)| Entry { path, kind }).collect(),
            python_commands: commands.noarch.entry_points,
        };
        contents.write(self.dir)
    }

    pub(super) fn read_tar(&mut self, bytes: impl Read, stream: Stream) -> Result<()> {
        let meter = Meter::new();
        for entry in tar::Archive::new(meter.on(bytes)).entries()? {
            if stream == Stream::Payload && self.awaited.is_empty() && self.has_licence {
                break;
            }
            let entry = entry?;
            self.budget.admit_entry(entry.size().saturating_add(meter.allow_entry(entry.size())))?;
            self.read_entry(entry, stream)?;
        }
        Ok(())
    }

    fn read_entry(&mut self, entry: tar::Entry<impl Read>, stream: Stream) -> Result<()> {
        let entry_type = entry.header().entry_type();
        if matches!(entry_type, EntryType::Directory | EntryType::XGlobalHeader) {
            return Ok(());
        }
        let name = |text: &str| -> Result<RelPath> {
            let path: RelPath = text.parse()?;
            if stream == Stream::Vendor { plain_name(&path).parse() } else { Ok(path) }
        };
        let path = name(text(&entry.path_bytes())?)?;
        if !(self.is_wanted)(&path) {
            return Ok(());
        }
        let target = text(&entry.link_name_bytes().unwrap_or_default())?.to_owned();
        match entry_type {
            EntryType::Regular => {
                let (size, executable) = (entry.size(), entry.header().mode()? & 0o100 != 0);
                self.add_file(path, entry, size, executable)
            }
            EntryType::Symlink => self.add(path, Kind::Link(target)),
            EntryType::Link => {
                let kind = self.entries.get(&name(&target)?).cloned().ok_or_else(|| {
                    Error::new(format!("{path} is a hard link to {target}, which was not unpacked"))
                })?;
                // A copy of the toolchain has the file twice.
                if let Kind::File { stamp, .. } = &kind {
                    self.budget.admit_bytes(stamp.size)?;
                }
                self.add(path, kind)
            }
            other => Err(Error::new(format!("{path} is not a file or a link, but {other:?}"))),
        }
    }

    fn write_file(&mut self, mut bytes: impl Read, size: u64, executable: bool) -> Result<Kind> {
        let blob = self.entries.len();
        let mut file = fs::OpenOptions::new()
            .write(true)
            .create_new(true)
            .mode(if executable { 0o555 } else { 0o444 })
            .open(Contents::blob(self.dir, blob))?;
        let mut stamper = Stamper::default();
        while stamper.size() < size {
            let chunk = &mut self.buffer[..(size - stamper.size()).min(CHUNK as u64) as usize];
            bytes.read_exact(chunk)?;
            stamper.note(chunk);
            file.write_all(chunk)?;
        }
        Ok(Kind::File { blob, stamp: stamper.stamp(executable), placeholder: None })
    }

    /// One of the package's notes on itself. They are kept, so that bundles carry them too.
    fn note<T: DeserializeOwned>(&self, path: &str) -> Result<Option<T>> {
        let Some(Kind::File { blob, stamp, .. }) = self.entries.get(path) else { return Ok(None) };
        if stamp.size > LARGEST_NOTE {
            return Err(Error::new(format!("its {path} is over {}", HumanBytes(LARGEST_NOTE))));
        }
        let file = BufReader::new(fs::File::open(Contents::blob(self.dir, *blob))?);
        serde_json::from_reader(file)
            .map_err(|error| Error::new(format!("its {path} is damaged")).because(error))
    }

    fn note_placeholders(&mut self) -> Result<()> {
        let listed: PathsJson =
            self.note(PATHS_NOTE)?.ok_or_else(|| Error::new(format!("it has no {PATHS_NOTE}")))?;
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

fn text(bytes: &[u8]) -> io::Result<&str> {
    if bytes.len() > LONGEST_PATH {
        return Err(io::Error::other(format!("a name in the archive is over {LONGEST_PATH} bytes")));
    }
    str::from_utf8(bytes).map_err(|_| io::Error::other("a name in the archive is not UTF-8"))
}
