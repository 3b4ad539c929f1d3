//! Writes a tree into a folder.

use std::collections::BTreeSet;
use std::io;
use std::path::Path;

use fs_err as fs;
use fs_err::os::unix::fs::{OpenOptionsExt, symlink};
use itertools::Itertools;

use super::{Content, Tree};
use crate::error::Result;
use crate::parallel;

/// Neighbouring files share a folder, whose lock threads would otherwise fight over.
const FILES_PER_BATCH: usize = 256;

#[derive(Clone, Copy, PartialEq)]
pub enum Sharing {
    /// Read-only hard links to the store's files.
    Linked,
    /// Writable copies.
    Copied,
}

impl Tree<'_> {
    /// Fills the empty folder `dir`, for use once it has moved to `root`.
    pub fn write(&self, dir: &Path, root: &Path, sharing: Sharing) -> Result<()> {
        let folders: BTreeSet<&str> = self.files.keys().flat_map(|path| path.parents()).collect();
        for folder in folders {
            fs::create_dir(dir.join(folder))?;
        }
        let files = self.files.iter().collect_vec();
        let batches = files.chunks(FILES_PER_BATCH).collect_vec();
        parallel::try_map(&batches, parallel::cores(), |batch| {
            batch.iter().try_for_each(|(path, file)| {
                write_file(&file.content, &dir.join(path), root, sharing)
                    .map_err(|error| error.context(format!("could not install {path} from {}", file.origin)))
            })
        })?;
        Ok(())
    }
}

fn write_file(content: &Content, path: &Path, root: &Path, sharing: Sharing) -> Result<()> {
    let create = || {
        let owner_writes = if sharing == Sharing::Copied { 0o200 } else { 0 };
        let mode = if content.is_executable() { 0o555 } else { 0o444 };
        fs::OpenOptions::new().write(true).create_new(true).mode(mode | owner_writes).open(path)
    };
    if let Content::Link(target) = content {
        return Ok(symlink(target, path)?);
    }
    match content.plain_file()? {
        // Some file systems have no hard links, and all limit their number.
        Some(blob) if sharing == Sharing::Linked && fs::hard_link(blob, path).is_ok() => 0,
        Some(blob) => io::copy(fs::File::open(blob)?.file_mut(), create()?.file_mut())?,
        None => io::copy(&mut content.open(root)?.1, &mut create()?)?,
    };
    Ok(())
}
