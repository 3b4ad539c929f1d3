//! A toolchain on disk: in the store, or copied to a folder of the user's.

mod bazelrc;
mod environment;

use std::path::{Path, PathBuf};
use std::time::Instant;

use fs_err as fs;
use itertools::Itertools;
use rustix::fs::Mode;
use rustix::process::umask;

use crate::error::{Error, Result};
use crate::fetch::Fetcher;
use crate::report;
use crate::store::{Claim, Shelf, Staging};
use crate::tree::{DESCRIPTION, Description, Plan, Sharing, Tree};

pub use environment::Environment;

const PREFIX_STAGING: &str = ".cuclang-staging";

pub struct Toolchain {
    pub root: PathBuf,
    pub description: Description,
}

pub struct Installer<'a> {
    pub fetcher: Fetcher<'a>,
    pub plan: Plan<'a>,
    /// Passes or fails the finished files before anyone else can see them.
    pub judge: fn(&Toolchain, &Plan) -> Result<()>,
}

impl Installer<'_> {
    /// Where the toolchain is or would be in the store.
    pub fn store_root(&self) -> PathBuf {
        self.fetcher.store.shelf(Shelf::Toolchains).join(self.plan.describe().key)
    }

    pub fn into_store(self) -> Result<Toolchain> {
        let _umask = FixedUmask::set();
        let description = self.plan.describe();
        let fill = |dir: &Path| self.build(dir, &self.store_root(), Sharing::Linked);
        let root =
            self.fetcher.store.ensure(Shelf::Toolchains, &description.key, &self.plan.locked.name, fill)?;
        Ok(Toolchain { root, description })
    }

    /// The folder may be a mount point or lie in one that the user cannot write, so the files are
    /// staged inside it.
    pub fn into_prefix(self, prefix: &Path) -> Result<Toolchain> {
        let _umask = FixedUmask::set();
        let is_new = !prefix.exists();
        fs::create_dir_all(prefix)?;
        let toolchain = Toolchain { root: fs::canonicalize(prefix)?, description: self.plan.describe() };
        let _claim = Claim::on(fs::File::open(prefix)?, &prefix.to_string_lossy())?;
        let filled = self.fill_prefix(&toolchain);
        if filled.is_err() && is_new {
            let _ = fs::remove_dir(prefix);
        }
        filled.map(|()| toolchain)
    }

    fn fill_prefix(&self, Toolchain { root, description }: &Toolchain) -> Result<()> {
        let present =
            fs::read(root.join(DESCRIPTION)).ok().and_then(|json| serde_json::from_slice(&json).ok());
        if present.as_ref() == Some(description) && root.join("bin").exists() {
            return Ok(());
        }
        if names_in(root)?.iter().any(|name| name != PREFIX_STAGING) {
            let holds = if present.is_some() { "holds another toolchain" } else { "is not empty" };
            return Err(Error::bad_request(format!("{} {holds}", root.display()))
                .hint("cuclang never overwrites files: remove the folder, or give --prefix another"));
        }
        let staging = Staging::new(root.join(PREFIX_STAGING))?;
        self.build(staging.path(), root, Sharing::Copied)?;
        // With `bin` last, no compiler appears before the rest is there.
        for name in names_in(staging.path())?.iter().sorted_by_key(|name| *name == "bin") {
            fs::rename(staging.path().join(name), root.join(name))?;
        }
        Ok(())
    }

    fn build(&self, dir: &Path, root: &Path, sharing: Sharing) -> Result<()> {
        let started = Instant::now();
        let Plan { request, locked, .. } = self.plan;
        let unpacked = self.fetcher.unpack_all(request, locked)?;
        Tree::assemble(&self.plan, &unpacked)?.write(dir, root, sharing)?;
        (self.judge)(
            &Toolchain { root: fs::canonicalize(dir)?, description: self.plan.describe() },
            &self.plan,
        )?;
        let seconds = started.elapsed().as_secs_f32();
        report::status(
            "Installed",
            format_args!("LLVM {} with CUDA {} in {seconds:.1} s", locked.llvm, locked.cuda),
        );
        Ok(())
    }
}

impl Toolchain {
    pub fn program(&self, name: &str) -> PathBuf {
        self.root.join("bin").join(name)
    }
}

fn names_in(dir: &Path) -> Result<Vec<std::ffi::OsString>> {
    Ok(fs::read_dir(dir)?.map_ok(|entry| entry.file_name()).try_collect()?)
}

/// A toolchain's modes are the same for every user. The user's own umask returns on drop.
struct FixedUmask(Mode);

impl FixedUmask {
    fn set() -> Self {
        Self(umask(Mode::WGRP | Mode::WOTH))
    }
}

impl Drop for FixedUmask {
    fn drop(&mut self) {
        umask(self.0);
    }
}
