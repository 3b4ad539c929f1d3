//! Keeps a project's lock in step with its manifest.

use std::cell::LazyCell;
use std::collections::HashSet;
use std::path::PathBuf;

use indicatif::DecimalBytes;
use itertools::{Itertools, iproduct};

use super::Project;
use super::unpin::unpinned;
use crate::base::error::{Error, Result};
use crate::base::files;
use crate::base::platform::Platform;
use crate::base::report;
use crate::compat::Combination;
use crate::fetch::Fetcher;
use crate::fetch::mirror;
use crate::fetch::recipe::Recipe;
use crate::resolve::{Repinned, Resolver, repin_folders};
use crate::spec::lock::{self, Archive, Change, Lock, Locked};
use crate::spec::manifest::{Manifest, Request};

#[derive(Clone, Copy, PartialEq)]
pub enum LockPolicy<'a> {
    /// Fail rather than change the lock.
    Locked,
    /// Resolve what has changed, and keep the other pins.
    Refresh,
    /// Resolve these anew, or everything if there are none.
    Update(&'a [String]),
}

pub struct Relocked {
    pub lock: Lock,
    /// Whether it is not the one on disk.
    pub is_new: bool,
}

/// One toolchain that the manifest asks for, and what the lock has for it.
struct Slot<'a> {
    request: &'a Request,
    platform: Platform,
    entry: Option<Repinned<'a>>,
}

impl Slot<'_> {
    fn changed_folders(&self) -> &[PathBuf] {
        self.entry.as_ref().map_or(&[], |entry| &entry.changed)
    }
}

impl Project {
    /// Returns a lock that answers the manifest, writing it first if need be.
    pub fn lock(&self, fetcher: Fetcher, policy: LockPolicy) -> Result<Lock> {
        let Relocked { lock, is_new } = self.relock(fetcher, policy)?;
        if is_new {
            self.write_lock(&lock)?;
        }
        Ok(lock)
    }

    /// Edits the manifest's text and locks the result, or else changes nothing.
    pub fn rewrite(
        &self,
        fetcher: Fetcher,
        edit: impl FnOnce(&str) -> Result<String>,
    ) -> Result<Vec<Change>> {
        let (path, old) = (&self.manifest_path, Lock::read(&self.lock_path)?);
        let before = Manifest::text(path)?;
        let after = edit(&before)?;
        let edited = Self {
            manifest: Manifest::parse(path, &after)?,
            manifest_path: path.clone(),
            lock_path: self.lock_path.clone(),
        };
        let Relocked { lock, is_new } = edited.relock(fetcher, LockPolicy::Refresh)?;
        if after != before {
            files::replace(path, after.as_bytes())?;
        }
        if is_new {
            self.write_lock(&lock).inspect_err(|_| drop(files::replace(path, before.as_bytes())))?;
        }
        Ok(old.changes_to(&lock))
    }

    fn write_lock(&self, lock: &Lock) -> Result<()> {
        lock.write(&self.lock_path)
            .map_err(|error| error.context(format!("could not write {}", self.lock_path.display())))
    }

    /// The same lock, with nothing written.
    pub fn relock(&self, fetcher: Fetcher, policy: LockPolicy) -> Result<Relocked> {
        let old = match policy {
            LockPolicy::Update([]) => Lock::default(),
            LockPolicy::Update(names) => {
                unpinned(Lock::read(&self.lock_path)?, names, &self.manifest.requests[0])?
            }
            _ => Lock::read(&self.lock_path)?,
        };
        let slot = |(request, &platform)| -> Result<Slot> {
            let entry =
                old.entry(request, platform).map(|locked| repin_folders(fetcher.store, request, locked));
            Ok(Slot { request, platform, entry: entry.transpose()? })
        };
        let slots: Vec<_> =
            iproduct!(self.possible_requests()?, &self.manifest.platforms).map(slot).try_collect()?;
        let Some(cause) = self.staleness(&old, &slots) else {
            return Ok(Relocked { lock: old, is_new: false });
        };
        if policy == LockPolicy::Locked {
            return Err(Error::new(format!("{} does not match the manifest", self.lock_path.display()))
                .because(cause)
                .hint("run `cuclang lock` and commit the result"));
        }
        for request in
            self.manifest.requests.iter().filter(|request| Combination::of(request).check().is_err())
        {
            report::warn(format_args!(
                "{} cannot work and is left out; `cuclang check` says why",
                request.name()
            ));
        }
        for folder in slots.iter().flat_map(Slot::changed_folders).unique() {
            report::warn(format_args!("{} has changed since it was locked", folder.display()));
        }
        let new = self.resolve(fetcher, &old, &slots, policy)?;
        confirm_new_urls(fetcher, &old, &new, &slots)?;
        Ok(Relocked { lock: new, is_new: true })
    }

    fn resolve(&self, fetcher: Fetcher, old: &Lock, slots: &[Slot], policy: LockPolicy) -> Result<Lock> {
        let _spinner = report::spinner("Resolving", "the manifest");
        let resolver = Resolver::new(fetcher)?;
        let mirrored = LazyCell::new(|| mirror::record(fetcher.network).unwrap_or_default());
        let toolchain = |&Slot { request, platform, ref entry }: &Slot| -> Result<Locked> {
            if let Some(fresh) = entry {
                return Ok(Locked::clone(&fresh.locked));
            }
            let resolved = resolver.toolchain(request, platform, old.closest(request, platform));
            let locked = resolved.or_else(|error| -> Result<Locked> {
                let entry = recorded(&mirrored, request, platform, policy, error)?;
                let Repinned { locked, changed } = repin_folders(fetcher.store, request, entry)?;
                for folder in changed {
                    report::warn(format_args!("{} differs from the mirror's record of it", folder.display()));
                }
                Ok(locked.into_owned())
            })?;
            let Locked { llvm, cuda, archives, .. } = &locked;
            let (count, size) = (archives.len(), DecimalBytes(locked.download_size()));
            report::status(
                "Locked",
                format_args!("LLVM {llvm} with CUDA {cuda} for {platform}: {count} archives, {size}"),
            );
            Ok(locked)
        };
        let glibc = self.manifest.glibc();
        let system = |&platform: &Platform| {
            let fresh_in = |lock: &Lock| {
                lock.systems.iter().find(|it| (it.platform, &it.glibc) == (platform, glibc)).cloned()
            };
            let previous = old.systems.iter().find(|system| system.platform == platform);
            let resolved = || {
                resolver.system(glibc, platform, previous).or_else(|error| fresh_in(&mirrored).ok_or(error))
            };
            fresh_in(old).map_or_else(resolved, Ok)
        };
        let base = |image: &String| match &old.base {
            Some(fresh) if fresh.image == *image => Ok(fresh.clone()),
            _ => resolver.base(image),
        };
        Ok(Lock {
            toolchains: slots.iter().map(toolchain).try_collect()?,
            systems: self.manifest.platforms.iter().map(system).try_collect()?,
            base: self.manifest.image.base.as_ref().map(base).transpose()?,
        })
    }

    /// Why the lock does not answer the manifest, if it does not.
    fn staleness(&self, lock: &Lock, slots: &[Slot]) -> Option<String> {
        if let Some(folder) = slots.iter().flat_map(Slot::changed_folders).next() {
            return Some(format!("{} has changed since it was locked", folder.display()));
        }
        let Some(Slot { request, platform, .. }) = slots.iter().find(|slot| slot.entry.is_none()) else {
            let glibc = self.manifest.glibc();
            let systems = self.manifest.platforms.iter().map(|platform| (*platform, glibc));
            let is_fresh = slots.len() == lock.toolchains.len()
                && systems.eq(lock.systems.iter().map(|system| (system.platform, &system.glibc)))
                && self.manifest.image.base.as_ref() == lock.base.as_ref().map(|base| &base.image);
            return (!is_fresh).then(|| {
                "it has other toolchains, or another base for images, than the manifest asks for".into()
            });
        };
        Some(match lock.closest(request, *platform) {
            _ if !self.lock_path.exists() => "it does not exist".into(),
            None => format!("it has no {} for {platform}", request.name()),
            Some(locked) => changes(&locked.request, &lock::terms(request)),
        })
    }
}

/// With a new `url` and the old `sha256`, the store would supply the old build.
fn confirm_new_urls(fetcher: Fetcher, old: &Lock, new: &Lock, slots: &[Slot]) -> Result<()> {
    let pin = |archive: &Archive| Some((archive.url.clone()?, archive.sha256));
    let mut seen: HashSet<_> = old.archives().into_iter().filter_map(pin).collect();
    for (slot, locked) in slots.iter().zip(&new.toolchains) {
        for archive in
            locked.archives.iter().filter(|archive| pin(archive).is_some_and(|pin| seen.insert(pin)))
        {
            fetcher.confirm(archive, &Recipe::of(archive, slot.request, locked))?;
        }
    }
    Ok(())
}

/// A written mirror's entry, in place of one that could not be resolved.
fn recorded<'a>(
    record: &'a Lock,
    request: &Request,
    platform: Platform,
    policy: LockPolicy,
    failure: Error,
) -> Result<&'a Locked> {
    let Some(entry) = record.entry(request, platform) else {
        let hint = "the mirror was written for other manifests; run `cuclang mirror DIR` with this one, on a machine with a network";
        let is_written = !record.toolchains.is_empty() && failure.chain().contains("index");
        return Err(if is_written { failure.hint(hint) } else { failure });
    };
    if matches!(policy, LockPolicy::Update(_)) {
        report::warn(format_args!("no pin can move past the mirror's own: {}", failure.chain()));
    }
    report::status("Reusing", "the lock entry that the mirror records");
    Ok(entry)
}

fn changes(before: &[String], after: &[String]) -> String {
    let only_in =
        |these: &[String], those: &[String]| these.iter().filter(|term| !those.contains(term)).join(", ");
    let changes = [("added", only_in(after, before)), ("removed", only_in(before, after))];
    let changes = changes.into_iter().filter(|(_, terms)| !terms.is_empty());
    match changes.map(|(verb, terms)| format!("{verb} `{terms}`")).join(" and ") {
        none if none.is_empty() => "its versions or sources are not those of the manifest".into(),
        changes => format!("the manifest has {changes}"),
    }
}
