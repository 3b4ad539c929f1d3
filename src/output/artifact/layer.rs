//! Layers: tar streams that depend on nothing but their files, compressed and kept in the store.

use std::collections::{BTreeMap, HashMap};
use std::io::{self, BufWriter, Read, Write};
use std::path::Path;

use fs_err as fs;
use fs_err::os::unix::fs::OpenOptionsExt;
use indicatif::ProgressBar;
use serde::{Deserialize, Serialize};
use tar::{EntryType, Header};

use super::compress::{Compression, Compressor};
use super::{Blob, Bytes};
use crate::base::digest::{Digest, Hashing, OciDigest};
use crate::base::error::Result;
use crate::base::files::CHUNK;
use crate::base::parallel;
use crate::base::report;
use crate::oci::descriptor::{self, Descriptor, parse};
use crate::store::{Shelf, Store};
use crate::toolchain::tree::Content;

const BLOB: &str = "blob";
const RECORD: &str = "layer.json";
/// While some read and hash, which is serial, the others compress.
const LAYERS_AT_ONCE: usize = 3;

#[derive(Hash)]
pub struct Layer<'a> {
    pub name: String,
    /// The folder that placeholders in its files are to name.
    pub root: &'a str,
    members: BTreeMap<String, Member<'a>>,
}

#[derive(Hash)]
enum Member<'a> {
    Folder { mode: u32, owner: u64 },
    File(&'a Content),
}

#[derive(Clone, Copy, Hash)]
pub struct Packing {
    pub compression: Compression,
    /// The time of every file, in seconds since 1970.
    pub time: u64,
}

pub struct Packed {
    pub blob: Blob,
    /// The digest before compression.
    pub diff_id: OciDigest,
}

#[derive(Serialize, Deserialize)]
struct Record {
    descriptor: Descriptor,
    diff_id: OciDigest,
}

impl<'a> Layer<'a> {
    pub fn new(name: impl Into<String>, root: &'a str) -> Self {
        Self { name: name.into(), root, members: BTreeMap::new() }
    }

    pub fn add(&mut self, path: String, content: &'a Content) {
        for (slash, _) in path.rmatch_indices('/') {
            if self.members.contains_key(&path[..slash]) {
                break;
            }
            self.add_folder(&path[..slash], 0o755, 0);
        }
        self.members.insert(path, Member::File(content));
    }

    pub fn add_folder(&mut self, path: &str, mode: u32, owner: u64) {
        self.members.insert(path.to_owned(), Member::Folder { mode, owner });
    }

    fn size(&self) -> u64 {
        let size = |member: &Member| if let Member::File(content) = member { content.size() } else { 0 };
        self.members.values().map(size).sum()
    }

    fn write_tar(&self, time: u64, output: impl Write) -> Result<()> {
        let mut tar = tar::Builder::new(output);
        let mut written = HashMap::new();
        for (path, member) in &self.members {
            let header = |kind, mode, size| tar_header(kind, mode, size, time);
            match *member {
                Member::Folder { mode, owner } => {
                    let mut header = header(EntryType::Directory, mode, 0);
                    header.set_uid(owner);
                    header.set_gid(owner);
                    tar.append_data(&mut header, format!("{path}/"), io::empty())?;
                }
                Member::File(Content::Link(target)) => {
                    tar.append_link(&mut header(EntryType::Symlink, 0o777, 0), path, target)?;
                }
                Member::File(content) => {
                    let mode = if content.is_executable() { 0o755 } else { 0o644 };
                    let first = matches!(content, Content::Stored { .. })
                        .then(|| *written.entry(content).or_insert(path));
                    if let Some(first) = first.filter(|first| *first != path) {
                        tar.append_link(&mut header(EntryType::Link, mode, 0), path, first)?;
                        continue;
                    }
                    let (size, bytes) = content.open(self.root.as_ref())?;
                    tar.append_data(&mut header(EntryType::Regular, mode, size), path, bytes.take(size))?;
                }
            }
        }
        Ok(tar.finish()?)
    }
}

/// One that belongs to root.
pub fn tar_header(kind: EntryType, mode: u32, size: u64, time: u64) -> Header {
    let mut header = Header::new_gnu();
    header.set_entry_type(kind);
    header.set_mode(mode);
    header.set_size(size);
    header.set_mtime(time);
    header.set_uid(0);
    header.set_gid(0);
    header
}

impl Packing {
    /// Packs the layers that the store lacks, largest first, and returns all in the order given.
    pub fn pack(self, store: &Store, layers: &[Layer]) -> Result<Vec<Packed>> {
        let key = |layer| Digest::of_large(&(env!("CUCLANG_FINGERPRINT"), self, layer)).short();
        let keyed: Vec<_> = layers.iter().map(|layer| (layer, key(layer))).collect();
        let missing = keyed.iter().filter(|(_, key)| !store.has(Shelf::Layers, key));
        let bar = report::progress("Packing", "layer", missing.map(|(layer, _)| layer.size()));
        parallel::try_map_largest_first(
            &keyed,
            LAYERS_AT_ONCE,
            |(layer, _)| layer.size(),
            |(layer, key)| {
                let dir =
                    store.ensure(Shelf::Layers, key, &layer.name, |dir| self.write(layer, dir, &bar))?;
                let Record { descriptor, diff_id } = parse(&fs::read(dir.join(RECORD))?)?;
                let blob = Blob { name: layer.name.clone(), descriptor, bytes: Bytes::File(dir.join(BLOB)) };
                Ok(Packed { blob, diff_id })
            },
        )
    }

    fn write(self, layer: &Layer, dir: &Path, bar: &ProgressBar) -> Result<()> {
        let file = fs::OpenOptions::new().write(true).create_new(true).mode(0o444).open(dir.join(BLOB))?;
        let mut plain = Hashing::new(Compressor::new(self.compression, Hashing::new(file)));
        let mut buffered = BufWriter::with_capacity(CHUNK, bar.wrap_write(&mut plain));
        layer.write_tar(self.time, &mut buffered)?;
        buffered.flush()?;
        drop(buffered);
        let (diff_id, _, compressor) = plain.conclude();
        let (digest, size, _) = compressor.finish()?.conclude();
        let media_type = format!("{}+{}", descriptor::LAYER, self.compression.name());
        let record =
            Record { descriptor: Descriptor::new(&media_type, digest, size), diff_id: OciDigest(diff_id) };
        Ok(fs::write(dir.join(RECORD), super::json(&record))?)
    }
}
