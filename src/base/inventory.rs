//! What a folder held when it was written, so that damage can be found later.

use std::collections::BTreeMap;
use std::hash::Hasher;
use std::io::{self, BufReader, Read, Write};
use std::os::unix::fs::MetadataExt;
use std::path::Path;
use std::sync::Mutex;

use fs_err as fs;
use serde::{Deserialize, Serialize};
use twox_hash::XxHash3_64;
use walkdir::WalkDir;

use crate::base::files::CHUNK;

/// Python writes these beside its modules.
const PYTHON_CACHE: &str = "__pycache__";

/// Toolchains share their files by hard links, and each need be read only once.
static READ: Mutex<BTreeMap<(u64, u64, i64, i64), Stamp>> = Mutex::new(BTreeMap::new());

#[derive(Default, Serialize, Deserialize)]
pub struct Inventory(pub BTreeMap<String, Item>);

#[derive(Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Item {
    File(Stamp),
    Link(String),
}

/// The checksum finds accidents, at a tenth of the cost of SHA-256. It is no defence against
/// someone who can write to the store, and who could rewrite any digest there as well.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Stamp {
    pub size: u64,
    pub checksum: u64,
    pub executable: bool,
}

/// Takes the stamp of the bytes that are written to it.
#[derive(Default)]
pub struct Stamper {
    hasher: XxHash3_64,
    size: u64,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Depth {
    Sizes,
    Contents,
}

impl Inventory {
    pub fn take(dir: &Path) -> io::Result<Self> {
        let item = |name: io::Result<String>| {
            let name = name?;
            Item::at(&dir.join(&name)).map(|item| (name, item))
        };
        names(dir).map(item).collect::<io::Result<_>>().map(Self)
    }

    pub fn read(path: &Path) -> io::Result<Self> {
        Ok(serde_json::from_slice(&fs::read(path)?)?)
    }

    pub fn write(&self, path: &Path) -> io::Result<()> {
        fs::write(path, serde_json::to_vec(self)?)
    }

    /// The first file that is gone or differs.
    pub fn changed(&self, dir: &Path, depth: Depth) -> Option<&str> {
        let is_same = |path: &Path, item: &Item| match (item, depth) {
            (Item::File(stamp), Depth::Sizes) => path.metadata().is_ok_and(|file| file.len() == stamp.size),
            _ => Item::at(path).is_ok_and(|found| found == *item),
        };
        self.0.iter().find(|(name, item)| !is_same(&dir.join(name), item)).map(|(name, _)| name.as_str())
    }

    /// The files that are not listed.
    pub fn added(&self, dir: &Path) -> Vec<String> {
        names(dir)
            .flatten()
            .filter(|name| !self.0.contains_key(name) && !name.contains(PYTHON_CACHE))
            .collect()
    }
}

impl Item {
    pub fn at(path: &Path) -> io::Result<Self> {
        let metadata = fs::symlink_metadata(path)?;
        if !metadata.is_file() {
            return Ok(Self::Link(fs::read_link(path)?.to_string_lossy().into()));
        }
        let identity = (metadata.dev(), metadata.ino(), metadata.ctime(), metadata.ctime_nsec());
        let read = || READ.lock().expect("no holder panics");
        let known = read().get(&identity).copied();
        let stamp =
            known.map_or_else(|| Stamp::of(fs::File::open(path)?, metadata.mode() & 0o100 != 0), Ok)?;
        read().extend((metadata.nlink() > 1).then_some((identity, stamp)));
        Ok(Self::File(stamp))
    }
}

impl Stamp {
    pub fn of(bytes: impl Read, executable: bool) -> io::Result<Self> {
        let mut stamper = Stamper::default();
        io::copy(&mut BufReader::with_capacity(CHUNK, bytes), &mut stamper)?;
        Ok(stamper.stamp(executable))
    }
}

impl Stamper {
    pub fn note(&mut self, bytes: &[u8]) {
        Hasher::write(&mut self.hasher, bytes);
        self.size += bytes.len() as u64;
    }

    pub fn size(&self) -> u64 {
        self.size
    }

    pub fn stamp(&self, executable: bool) -> Stamp {
        Stamp { size: self.size, checksum: self.hasher.finish(), executable }
    }
}

impl Write for Stamper {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.note(bytes);
        Ok(bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

/// Of all that is not a folder.
fn names(dir: &Path) -> impl Iterator<Item = io::Result<String>> {
    let files = WalkDir::new(dir).into_iter();
    files.filter(|entry| !entry.as_ref().is_ok_and(|entry| entry.file_type().is_dir())).map(move |entry| {
        Ok(entry?.path().strip_prefix(dir).expect("the walk began there").to_string_lossy().into())
    })
}
