//! The store that projects and processes share. An entry is a folder: complete, or absent.

use std::fs::TryLockError;
use std::io;
use std::path::{Path, PathBuf};

use fs_err as fs;
use rustix::fs::Mode;
use rustix::process::umask;

use crate::digest::Digest;
use crate::error::Result;
use crate::report;

pub struct Store {
    root: PathBuf,
}

#[derive(Clone, Copy)]
pub enum Shelf {
    /// The wanted files of one archive.
    Unpacked,
    Toolchains,
    /// The shell and tools of sandboxes.
    Systems,
    /// The compressed layers of images and bundles.
    Layers,
    /// The blobs of base images.
    Pulled,
    /// The start-up files of `cuclang shell`.
    Shells,
}

/// The right to write one thing, held until dropped or until the process dies.
pub struct Claim {
    _file: fs::File,
}

/// A folder in the making, which is removed unless it is published.
pub struct Staging(PathBuf);

/// The store's files have the same modes for every user. The user's own umask returns on drop.
pub struct FixedUmask(Mode);

impl FixedUmask {
    pub fn set() -> Self {
        Self(umask(Mode::WGRP | Mode::WOTH))
    }
}

impl Drop for FixedUmask {
    fn drop(&mut self) {
        umask(self.0);
    }
}

impl Store {
    pub fn at(home: &Path) -> Result<Self> {
        Ok(Self { root: std::path::absolute(home)?.join("v1") })
    }

    pub fn root(&self) -> &Path {
        &self.root
    }

    pub fn shelf(&self, shelf: Shelf) -> PathBuf {
        self.root.join(match shelf {
            Shelf::Unpacked => "unpacked",
            Shelf::Toolchains => "toolchains",
            Shelf::Systems => "systems",
            Shelf::Layers => "layers",
            Shelf::Pulled => "pulled",
            Shelf::Shells => "shells",
        })
    }

    pub fn entries(&self, shelf: Shelf) -> Vec<PathBuf> {
        fs::read_dir(self.shelf(shelf)).into_iter().flatten().flatten().map(|entry| entry.path()).collect()
    }

    pub fn index_cache(&self) -> PathBuf {
        self.root.join("indexes")
    }

    /// Returns an entry's folder, first having `fill` write it if no process has.
    pub fn ensure(
        &self,
        shelf: Shelf,
        key: &str,
        what: &str,
        fill: impl FnOnce(&Path) -> Result<()>,
    ) -> Result<PathBuf> {
        let entry = self.shelf(shelf).join(key);
        if entry.exists() {
            return Ok(entry);
        }
        let _claim = self.claim(key, what)?;
        if !entry.exists() {
            let staging = Staging::new(self.dir("staging")?.join(key))?;
            fill(staging.path())?;
            fs::create_dir_all(self.shelf(shelf))?;
            fs::rename(staging.path(), &entry)?;
        }
        Ok(entry)
    }

    /// The file that holds an archive's bytes so far, with the right to write it.
    pub fn download(&self, digest: Digest, what: &str) -> Result<(PathBuf, Claim)> {
        let name = digest.to_string();
        Ok((self.dir("downloads")?.join(&name), self.claim(&name, what)?))
    }

    // Lock files are never deleted: a process could be waiting on one.
    fn claim(&self, key: &str, what: &str) -> Result<Claim> {
        Claim::on(fs::File::create(self.dir("locks")?.join(key))?, what)
    }

    fn dir(&self, name: &str) -> io::Result<PathBuf> {
        let dir = self.root.join(name);
        fs::create_dir_all(&dir)?;
        Ok(dir)
    }
}

impl Claim {
    pub fn on(file: fs::File, what: &str) -> Result<Self> {
        match file.file().try_lock() {
            Err(TryLockError::WouldBlock) => {
                report::status("Waiting", format_args!("for another process to finish {what}"));
                file.lock()?;
            }
            other => other.map_err(io::Error::from)?,
        }
        Ok(Self { _file: file })
    }
}

impl Staging {
    /// The caller holds the claim on `path`, so whatever lies there is a killed run's leftovers.
    pub fn new(path: PathBuf) -> Result<Self> {
        if path.exists() {
            fs::remove_dir_all(&path)?;
        }
        fs::create_dir(&path)?;
        Ok(Self(path))
    }

    pub fn path(&self) -> &Path {
        &self.0
    }
}

impl Drop for Staging {
    fn drop(&mut self) {
        // Already gone if published; if removal fails, the next run clears it.
        let _ = fs::remove_dir_all(&self.0);
    }
}
