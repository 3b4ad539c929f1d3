//! Writes a tree into a folder.

use std::collections::BTreeSet;
use std::io::{self, BufReader};
use std::path::Path;

use fs_err as fs;
use fs_err::os::unix::fs::{OpenOptionsExt, symlink};
use itertools::Itertools;

use super::{Content, Tree};
use crate::base::error::Result;
use crate::base::files::CHUNK;
use crate::base::inventory::{Inventory, Item, Stamp};
use crate::base::parallel;

/// Neighbouring files share a folder, whose lock threads would otherwise fight over.
const FILES_PER_BATCH: usize = 256;
/// Each is a batch of its own, or one thread would copy all of `lib`.
const LARGE_FILE: u64 = 8 << 20;

#[derive(Clone, Copy, PartialEq)]
pub enum Sharing {
    /// Read-only hard links to the store's files.
    Linked,
    /// Writable copies.
    Copied,
}

impl Tree<'_> {
    /// Fills the empty folder `dir`, for use once it has moved to `root`.
    pub fn write(&self, dir: &Path, root: &Path, sharing: Sharing) -> Result<Inventory> {
        let folders: BTreeSet<&str> = self.files.keys().flat_map(|path| path.parents()).collect();
        for folder in folders {
            fs::create_dir(dir.join(folder))?;
        }
        let (large, small): (Vec<_>, Vec<_>) =
            self.files.iter().partition(|(_, file)| file.content.size() > LARGE_FILE);
        let batches = large.chunks(1).chain(small.chunks(FILES_PER_BATCH)).collect_vec();
        let written = parallel::try_map(&batches, parallel::cores(), |batch| {
            let items = batch.iter().map(|(path, file)| {
                let item = write_file(&file.content, &dir.join(path), root, sharing).map_err(|error| {
                    error.context(format!("could not install {path} from {}", file.origin))
                })?;
                Ok((path.to_string(), item))
            });
            items.collect::<Result<Vec<_>>>()
        })?;
        Ok(Inventory(written.into_iter().flatten().collect()))
    }
}

fn write_file(content: &Content, path: &Path, root: &Path, sharing: Sharing) -> Result<Item> {
    if let Content::Link(target) = content {
        symlink(target, path)?;
        return Ok(Item::Link(target.clone()));
    }
    let plain = content.plain_file()?;
    // Some file systems have no hard links, and all limit their number.
    if !plain.is_some_and(|(blob, _)| sharing == Sharing::Linked && fs::hard_link(blob, path).is_ok()) {
        let owner_writes = if sharing == Sharing::Copied { 0o200 } else { 0 };
        let mode = if content.is_executable() { 0o555 } else { 0o444 };
        let mut file =
            fs::OpenOptions::new().write(true).create_new(true).mode(mode | owner_writes).open(path)?;
        let (size, bytes) = content.open(root)?;
        io::copy(&mut BufReader::with_capacity(CHUNK.min(size as usize).max(8 << 10), bytes), &mut file)?;
    }
    Ok(Item::File(match plain {
        Some((_, stamp)) => stamp,
        None => Stamp::of(fs::File::open(path)?, content.is_executable())?,
    }))
}
