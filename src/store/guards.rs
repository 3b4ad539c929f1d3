//! What a writer holds while it works.

use std::fs::TryLockError;
use std::io;
use std::path::{Path, PathBuf};

use fs_err as fs;
use rustix::fs::Mode;
use rustix::process::umask;

use crate::base::error::Result;
use crate::base::report;

/// The right to write one thing, held until dropped or until the process dies.
pub struct Claim {
    _file: fs::File,
}

/// A folder in the making, which is removed unless it is published.
pub struct Staging(PathBuf);

/// The store's files have the same modes for every user. The user's own umask returns on drop.
pub struct FixedUmask(Mode);

impl Claim {
    pub fn on(file: fs::File, what: &str) -> Result<Self> {
        if !try_lock(&file)? {
            report::status("Waiting", format_args!("for another process to finish {what}"));
            file.lock()?;
        }
        Ok(Self { _file: file })
    }

    pub fn if_free(file: fs::File) -> Result<Option<Self>> {
        Ok(try_lock(&file)?.then_some(Self { _file: file }))
    }
}

fn try_lock(file: &fs::File) -> io::Result<bool> {
    match file.file().try_lock() {
        Err(TryLockError::WouldBlock) => Ok(false),
        other => Ok(other.map(|()| true)?),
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
