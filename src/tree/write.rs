//! Writes a tree into a folder.

use std::collections::BTreeSet;
use std::io::{self, Write};
use std::os::unix::ffi::OsStrExt;
use std::path::Path;

use fs_err as fs;
use fs_err::os::unix::fs::{OpenOptionsExt, symlink};
use itertools::Itertools;

use super::relocate::relocate;
use super::{Content, Tree};
use crate::error::{Error, Result};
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
    let create = |executable: bool| {
        let owner_writes = if sharing == Sharing::Copied { 0o200 } else { 0 };
        let mode = if executable { 0o555 } else { 0o444 };
        fs::OpenOptions::new().write(true).create_new(true).mode(mode | owner_writes).open(path)
    };
    match content {
        Content::Link(target) => symlink(target, path)?,
        Content::Stored { blob, size, executable, placeholder: None } => {
            if fs::metadata(blob)?.len() != *size {
                let entry = blob.parent().unwrap_or(blob).display();
                return Err(Error::new("its copy in the store is damaged")
                    .hint(format!("delete {entry}, then run `cuclang install`")));
            }
            // Some file systems have no hard links, and all limit their number.
            if sharing == Sharing::Copied || fs::hard_link(blob, path).is_err() {
                io::copy(fs::File::open(blob)?.file_mut(), create(*executable)?.file_mut())?;
            }
        }
        Content::Stored { executable, placeholder, .. } | Content::Made { executable, placeholder, .. } => {
            let mut bytes = content.bytes()?;
            if let Some(placeholder) = placeholder {
                bytes = relocate(&bytes, placeholder, root.as_os_str().as_bytes())?.into();
            }
            create(*executable)?.write_all(&bytes)?;
        }
    }
    Ok(())
}
