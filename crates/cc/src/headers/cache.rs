//! The folder that holds precompiled headers. Whatever goes wrong in it costs only time.

use std::env;
use std::fs::{self, File, OpenOptions};
use std::io::{self, Write};
use std::os::unix::fs::FileExt;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use twox_hash::XxHash3_64;

use super::Record;
use crate::toolchain::Toolchain;
use crate::toolchain::mapped;

/// From a project's toolchain, which lies two folders down in the store.
const IN_STORE: &str = "caches/headers";
const FOLDER_VARIABLE: &str = "CUCLANG_HEADER_CACHE";
const SIZE_VARIABLE: &str = "CUCLANG_HEADER_CACHE_MB";
const DEFAULT_MEGABYTES: u64 = 2000;
/// How often each header has been wanted, in a table of fixed size where a newcomer evicts.
const TALLIES: &str = "tallies";
const TALLY_SLOTS: u64 = 1 << 16;
const BARRED: u8 = u8::MAX;

pub struct Cache {
    dir: PathBuf,
    tallies: File,
}

impl Cache {
    pub fn open(toolchain: &Toolchain) -> Option<Self> {
        let variable = |name| env::var_os(name).filter(|value| !value.is_empty()).map(PathBuf::from);
        let dir = match variable(FOLDER_VARIABLE) {
            Some(dir) if ["off", "0"].map(Path::new).contains(&&*dir) => return None,
            Some(dir) => dir,
            None if toolchain.project.is_some() => toolchain.root.ancestors().nth(2)?.join(IN_STORE),
            None => variable("XDG_CACHE_HOME")
                .or(variable("HOME").map(|home| home.join(".cache")))?
                .join("cuclang/headers"),
        };
        // A folder of its own, since all that is in it may be evicted.
        let dir = std::path::absolute(dir).ok()?.join("v1");
        let _ = fs::create_dir_all(&dir);
        let tallies =
            OpenOptions::new().read(true).write(true).create(true).truncate(false).open(dir.join(TALLIES));
        Some(Self { tallies: tallies.or_else(|_| File::open(dir.join(TALLIES))).ok()?, dir })
    }

    fn path(&self, id: u64, extension: &str) -> PathBuf {
        self.dir.join(format!("{id:016x}.{extension}"))
    }

    pub fn record(&self, key: u64) -> Option<Record> {
        Some(Record::from_bytes(&fs::read(self.path(key, "record")).ok()?))
    }

    /// A header is a link to a file that is named by its checksum.
    pub fn header(&self, key: u64, id: u64) -> Option<PathBuf> {
        let path = self.dir.join(self.path(id, "link").read_link().ok()?);
        (self.path(XxHash3_64::oneshot(&mapped(&path)?), "pch") == path).then_some(())?;
        for used in [&path, &self.path(key, "record")] {
            let _ = File::open(used).and_then(|file| file.set_modified(SystemTime::now()));
        }
        Some(path)
    }

    /// Returns how often it has been wanted, or `None` if it is of no use.
    pub fn tally(&self, id: u64) -> Option<u8> {
        let count = Some(self.count(id)).filter(|count| *count != BARRED)?.saturating_add(1).min(BARRED - 1);
        self.set_count(id, count).ok().map(|()| count)
    }

    pub fn bar(&self, id: u64) {
        let _ = (fs::remove_file(self.path(id, "link")), self.set_count(id, BARRED));
    }

    pub fn forget(&self, id: u64) {
        let _ = self.set_count(id, 0);
    }

    fn count(&self, id: u64) -> u8 {
        let mut slot = [0; 8];
        let _ = self.tallies.read_exact_at(&mut slot, id % TALLY_SLOTS * 8);
        if slot[1..] == id.to_le_bytes()[1..] { slot[0] } else { 0 }
    }

    fn set_count(&self, id: u64, count: u8) -> io::Result<()> {
        self.tallies.write_all_at(&(id & !0xff | u64::from(count)).to_le_bytes(), id % TALLY_SLOTS * 8)
    }

    /// The right to make a header, unless another process has it.
    pub fn claim(&self, key: u64) -> Option<File> {
        File::create(self.path(key % 256, "lock")).ok().filter(|file| file.try_lock().is_ok())
    }

    pub fn add(&self, key: u64, record: &Record, id: u64, made: &Path) -> io::Result<PathBuf> {
        let bytes = mapped(made).ok_or(io::ErrorKind::NotFound)?;
        let path = self.path(XxHash3_64::oneshot(&bytes), "pch");
        self.make_room(bytes.len() as u64)?;
        for (target, bytes) in [(&path, &bytes[..]), (&self.path(key, "record"), &record.to_bytes())] {
            let mut draft = tempfile::NamedTempFile::new_in(&self.dir)?;
            draft.write_all(bytes)?;
            draft.persist(target)?;
        }
        let _ = fs::remove_file(self.path(id, "link"));
        std::os::unix::fs::symlink(path.file_name().unwrap_or_default(), self.path(id, "link"))?;
        Ok(path)
    }

    /// Removes what was used longest ago, and with it what killed runs have left.
    fn make_room(&self, wanted: u64) -> io::Result<()> {
        let megabytes = env::var(SIZE_VARIABLE).ok().and_then(|text| text.parse().ok());
        let limit = megabytes.unwrap_or(DEFAULT_MEGABYTES).saturating_mul(1_000_000);
        let mut room = limit.checked_sub(wanted + TALLY_SLOTS * 8).ok_or(io::ErrorKind::StorageFull)?;
        let paths: Vec<_> = fs::read_dir(&self.dir)?.flatten().map(|entry| entry.path()).collect();
        let dated = paths.iter().filter(|path| !path.ends_with(TALLIES)).filter_map(|path| {
            let file = path.symlink_metadata().ok().filter(|file| file.is_file() && file.len() > 0)?;
            Some((file.modified().ok()?, file.len(), path))
        });
        for (_, size, path) in dated.collect::<std::collections::BTreeSet<_>>().into_iter().rev() {
            room = room.checked_sub(size).unwrap_or_else(|| (fs::remove_file(path), 0).1);
        }
        paths.iter().filter(|link| !link.exists()).for_each(|link| drop(fs::remove_file(link)));
        Ok(())
    }
}
