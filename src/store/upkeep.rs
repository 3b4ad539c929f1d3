//! Finding damage, and removing what nobody uses.

use std::collections::{HashMap, HashSet};
use std::io;
use std::path::{Path, PathBuf};

use cuclang_cc::toolchain::SETTINGS;
use fs_err as fs;
use itertools::Itertools;
use serde::Serialize;
use walkdir::WalkDir;
use walkdir::os::unix::MetadataExt;

use super::leases::Leases;
use super::projects::KnownProject;
use super::{Claim, LEASES, Shelf, Store, paths_in};
use crate::base::error::{Error, Result};
use crate::base::inventory::Depth;
use crate::base::parallel;

#[derive(Clone, Serialize)]
pub struct Entry {
    pub shelf: Shelf,
    pub key: String,
    pub path: PathBuf,
}

#[derive(Serialize)]
pub struct Damaged {
    #[serde(flatten)]
    pub entry: Entry,
    pub damage: String,
    /// If there are any, nothing else is wrong.
    pub added: Vec<String>,
}

#[derive(Serialize)]
pub struct Collected {
    pub entries: Vec<Entry>,
    pub bytes: u64,
}

impl Store {
    pub fn entries(&self) -> Vec<Entry> {
        let on = |shelf| {
            let entry = move |path: PathBuf| Entry {
                shelf,
                key: path.file_name().unwrap_or_default().to_string_lossy().into(),
                path,
            };
            paths_in(&self.shelf(shelf)).into_iter().sorted().map(entry)
        };
        Shelf::ALL.into_iter().flat_map(on).collect()
    }

    pub fn damaged(&self, entries: &[Entry], depth: Depth) -> Result<Vec<Damaged>> {
        let finished = entries.iter().filter(|entry| !entry.shelf.is_unfinished()).collect_vec();
        let found = parallel::try_map(&finished, parallel::cores(), |&entry| {
            self.leases()?.take(&entry.key)?;
            Ok(self.damage(entry, depth).filter(|_| entry.path.exists()))
        })?;
        Ok(found.into_iter().flatten().collect())
    }

    /// Fails if an entry is not as it was written.
    pub fn check(&self, shelf: Shelf, path: &Path) -> Result<()> {
        let key = path.file_name().unwrap_or_default().to_string_lossy().into();
        let damage = self.damage(&Entry { shelf, key, path: path.into() }, Depth::Contents);
        damage.map_or(Ok(()), |_| Err(Error::damaged_entry(path)))
    }

    fn damage(&self, entry: &Entry, depth: Depth) -> Option<Damaged> {
        let damaged = |damage, added| Some(Damaged { entry: entry.clone(), damage, added });
        let Some(inventory) = self.inventories().read(&entry.key) else {
            return damaged("it has no inventory".into(), Vec::new());
        };
        if let Some(name) = inventory.changed(&entry.path, depth) {
            return damaged(format!("{name} is missing or has changed"), Vec::new());
        }
        let added = inventory.added(&entry.path);
        damaged(format!("{} was added", added.first()?), added)
    }

    /// Removes added files and damaged entries, and flushes the rest, which then needs no check after a restart.
    pub fn purge(&self, entries: &[Entry], damaged: &[Damaged]) -> Result<()> {
        for Damaged { entry, added, .. } in damaged {
            if added.is_empty() {
                self.remove(entry, &self.claim(&entry.key, "an entry")?)?;
            }
            added.iter().try_for_each(|name| fs::remove_file(entry.path.join(name)))?;
        }
        if !entries.is_empty() {
            rustix::fs::syncfs(fs::File::open(&self.root)?.file()).map_err(io::Error::from)?;
        }
        for entry in entries.iter().filter(|entry| !entry.shelf.is_unfinished()) {
            // A read-only store can be whole too.
            let _ = self.inventories().note_on_disk(&entry.key);
        }
        Ok(())
    }

    /// Removes what no known project and no running command uses.
    pub fn collect(&self, dry_run: bool) -> Result<Collected> {
        let leases = Leases::for_removal(&self.root.join(LEASES))?;
        let mut entries = Vec::new();
        for entry in self.unused(self.entries())? {
            if leases.withhold(&entry.key)? {
                entries.push(entry);
            }
        }
        // A project may have come, and finished its command, since the first look.
        let entries = self.unused(entries)?;
        let bytes = own_bytes(&entries);
        if !dry_run {
            // Deleting waits for the disk, so more threads than cores pay.
            parallel::try_map(&entries, 4 * parallel::cores(), |entry| {
                let claim = Claim::if_free(self.lock_file(entry.key.trim_end_matches("-former"))?)?;
                claim.map_or(Ok(()), |claim| self.remove(entry, &claim))
            })?;
            self.tidy_states()?;
            self.projects()?.iter().filter(|project| project.is_gone()).try_for_each(KnownProject::forget)?;
        }
        Ok(Collected { entries, bytes })
    }

    fn unused(&self, mut entries: Vec<Entry>) -> Result<Vec<Entry>> {
        let projects = self.projects()?.into_iter().filter(|project| !project.is_gone()).collect_vec();
        let is_used = |key: &str| projects.iter().any(|project| project.uses(key));
        entries.retain(|entry| entry.shelf == Shelf::Staging || !is_used(&entry.key));
        entries.retain(|entry| entry.shelf != Shelf::Projects || !self.serves_programs(&entry.key));
        // A project's toolchain may be links into a shared one that its lock has since left.
        let slots = paths_in(&self.shelf(Shelf::Projects)).into_iter();
        let kept = slots.filter(|slot| entries.iter().all(|entry| entry.path != *slot));
        let linked: HashSet<_> = kept.filter_map(|slot| slot.join(SETTINGS).read_link().ok()).collect();
        let is_linked = |key: &str| linked.iter().any(|target| target.iter().any(|part| part == key));
        entries.retain(|entry| entry.shelf != Shelf::Toolchains || !is_linked(&entry.key));
        // They are small, and every project uses them.
        entries.retain(|entry| entry.shelf != Shelf::Shells);
        Ok(entries)
    }

    fn remove(&self, entry: &Entry, claim: &Claim) -> Result<()> {
        match entry.shelf {
            _ if !entry.path.exists() => Ok(()),
            _ if !entry.path.is_dir() => Ok(fs::remove_file(&entry.path)?),
            Shelf::Staging => Ok(fs::remove_dir_all(&entry.path)?),
            shelf => self.evict(shelf, &entry.key, claim).map(drop),
        }
    }
}

/// The size of the files that have no name outside these entries.
fn own_bytes(entries: &[Entry]) -> u64 {
    files(entries).into_values().filter(|file| file.names_outside == 0).map(|file| file.size).sum()
}

/// The size of these entries, with each shared file counted once.
pub fn bytes(entries: &[Entry]) -> u64 {
    files(entries).into_values().map(|file| file.size).sum()
}

struct File {
    size: u64,
    names_outside: u64,
}

fn files(entries: &[Entry]) -> HashMap<u64, File> {
    let mut files = HashMap::new();
    let found = entries.iter().flat_map(|entry| WalkDir::new(&entry.path)).flatten();
    for metadata in
        found.filter(|found| found.file_type().is_file()).filter_map(|found| found.metadata().ok())
    {
        let file = File { size: metadata.len(), names_outside: metadata.nlink() };
        let file = files.entry(metadata.ino()).or_insert(file);
        file.names_outside = file.names_outside.saturating_sub(1);
    }
    files
}
