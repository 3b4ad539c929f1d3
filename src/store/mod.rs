//! The store that projects and processes share. An entry is a folder: complete, or absent.

pub mod archive;
pub mod folder;
mod guards;
mod inventories;
mod leases;
mod projects;
mod upkeep;

use std::io;
use std::path::{Path, PathBuf};
use std::sync::OnceLock;

use fs_err as fs;
use serde::Serialize;

use crate::base::error::Result;
use crate::base::inventory::{Depth, Inventory};
use crate::base::report;

pub use guards::{Claim, FixedUmask, Staging};
use inventories::Inventories;
use leases::Leases;
pub use projects::outputs;
pub use upkeep::{Damaged, Entry, bytes};

const LEASES: &str = "leases";

pub struct Store {
    root: PathBuf,
    leases: OnceLock<Leases>,
}

#[derive(Clone, Copy, PartialEq, Serialize)]
#[serde(into = "&str")]
pub enum Shelf {
    /// Each project's toolchains, at paths that outlast their contents.
    Projects,
    /// Those that projects share.
    Toolchains,
    /// The shell and tools of sandboxes.
    Systems,
    /// The wanted files of one archive.
    Unpacked,
    /// The compressed layers of images and bundles.
    Layers,
    /// The blobs of base images.
    Pulled,
    /// The start-up files of `cuclang shell`.
    Shells,
    /// The digests of folders that manifests name.
    Surveys,
    /// What the driver keeps to compile faster.
    Caches,
    /// Archives, or as much of them as has arrived.
    Downloads,
    /// Entries on their way in or out.
    Staging,
}

impl Shelf {
    const ALL: [Self; 11] = [
        Self::Projects,
        Self::Toolchains,
        Self::Systems,
        Self::Unpacked,
        Self::Layers,
        Self::Pulled,
        Self::Shells,
        Self::Surveys,
        Self::Caches,
        Self::Downloads,
        Self::Staging,
    ];

    pub fn name(self) -> &'static str {
        match self {
            Self::Projects => "environments",
            Self::Toolchains => "toolchains",
            Self::Systems => "systems",
            Self::Unpacked => "unpacked",
            Self::Layers => "layers",
            Self::Pulled => "pulled",
            Self::Shells => "shells",
            Self::Surveys => "surveys",
            Self::Caches => "caches",
            Self::Downloads => "downloads",
            Self::Staging => "staging",
        }
    }

    /// Whether its entries change, and so have no inventory.
    pub fn is_unfinished(self) -> bool {
        matches!(self, Self::Caches | Self::Downloads | Self::Staging)
    }
}

impl From<Shelf> for &str {
    fn from(shelf: Shelf) -> Self {
        shelf.name()
    }
}

impl Store {
    pub fn at(home: &Path) -> Result<Self> {
        Ok(Self { root: std::path::absolute(home)?.join("v1"), leases: OnceLock::new() })
    }

    pub fn root(&self) -> &Path {
        &self.root
    }

    pub fn shelf(&self, shelf: Shelf) -> PathBuf {
        self.root.join(shelf.name())
    }

    pub fn index_cache(&self) -> PathBuf {
        self.root.join("indexes")
    }

    pub fn has(&self, shelf: Shelf, key: &str) -> bool {
        self.shelf(shelf).join(key).exists()
    }

    /// Returns an entry's folder, first having `fill` write it if no process has.
    pub fn ensure(
        &self,
        shelf: Shelf,
        key: &str,
        what: &str,
        fill: impl FnOnce(&Path) -> Result<()>,
    ) -> Result<PathBuf> {
        self.ensure_listed(shelf, key, what, |dir| fill(dir).and_then(|()| Ok(Inventory::take(dir)?)))
    }

    /// The same, for a `fill` that knows what it wrote, which saves reading that again.
    pub fn ensure_listed(
        &self,
        shelf: Shelf,
        key: &str,
        what: &str,
        fill: impl FnOnce(&Path) -> Result<Inventory>,
    ) -> Result<PathBuf> {
        self.ensure_current(shelf, key, what, || true, fill)
    }

    /// The same, for an entry whose key does not decide its contents. The old one serves until the new one is whole.
    pub fn ensure_current(
        &self,
        shelf: Shelf,
        key: &str,
        what: &str,
        is_current: impl Fn() -> bool,
        fill: impl FnOnce(&Path) -> Result<Inventory>,
    ) -> Result<PathBuf> {
        self.leases()?.take(key)?;
        let entry = self.shelf(shelf).join(key);
        if is_current() && self.is_whole(key, &entry) {
            return Ok(entry);
        }
        let claim = self.claim(key, what)?;
        if is_current() && self.is_whole(key, &entry) {
            return Ok(entry);
        }
        if is_current() && entry.exists() {
            report::status("Replacing", format_args!("{what}, which is damaged in the store"));
        }
        let staging = self.staging(key, &claim)?;
        let inventory = fill(staging.path())?;
        // No inventory may vouch for another entry than its own, even after a kill.
        let former = entry.exists().then(|| self.evict(shelf, key, &claim)).transpose()?;
        self.inventories().add(key, &inventory)?;
        fs::create_dir_all(self.shelf(shelf))?;
        fs::rename(staging.path(), &entry)?;
        drop(former);
        Ok(entry)
    }

    pub fn is_read_only(&self) -> bool {
        rustix::fs::access(&self.root, rustix::fs::Access::WRITE_OK).is_err()
    }

    /// The file that holds an archive's bytes so far, with the right to write it.
    pub fn spool(&self, key: &str, what: &str) -> Result<(PathBuf, Claim)> {
        self.leases()?.take(key)?;
        Ok((created(self.shelf(Shelf::Downloads))?.join(key), self.claim(key, what)?))
    }

    /// Keeps what this process has used from being collected while the program that it becomes runs.
    pub fn pass_leases_on(&self) -> Result<()> {
        Ok(self.leases()?.pass_on()?)
    }

    fn is_whole(&self, key: &str, entry: &Path) -> bool {
        let inventories = self.inventories();
        let survived = || {
            let whole = inventories
                .read(key)
                .is_some_and(|inventory| inventory.changed(entry, Depth::Contents).is_none());
            // In a read-only store, the next use compares again.
            let _ = whole.then(|| inventories.note_on_disk(key));
            whole
        };
        entry.exists() && (inventories.vouch_for(key) || survived())
    }

    /// The entry leaves its shelf in one step, however long it takes to delete.
    fn evict(&self, shelf: Shelf, key: &str, claim: &Claim) -> Result<Staging> {
        let staging = self.staging(&format!("{key}-former"), claim)?;
        fs::rename(self.shelf(shelf).join(key), staging.path())?;
        self.inventories().remove(key)?;
        Ok(staging)
    }

    fn staging(&self, key: &str, _held: &Claim) -> Result<Staging> {
        Staging::new(created(self.shelf(Shelf::Staging))?.join(key))
    }

    fn claim(&self, key: &str, what: &str) -> Result<Claim> {
        Claim::on(self.lock_file(key)?, what)
    }

    // Lock files are never deleted: a process could be waiting on one.
    fn lock_file(&self, key: &str) -> io::Result<fs::File> {
        fs::File::create(created(self.root.join("locks"))?.join(key))
    }

    fn leases(&self) -> io::Result<&Leases> {
        match self.leases.get() {
            Some(leases) => Ok(leases),
            None => Leases::for_use(&self.root.join(LEASES)).map(|opened| self.leases.get_or_init(|| opened)),
        }
    }

    fn inventories(&self) -> Inventories {
        Inventories(self.root.join("inventories"))
    }
}

fn created(dir: PathBuf) -> io::Result<PathBuf> {
    fs::create_dir_all(&dir).map(|()| dir)
}

fn paths_in(dir: &Path) -> Vec<PathBuf> {
    fs::read_dir(dir).into_iter().flatten().flatten().map(|entry| entry.path()).collect()
}
