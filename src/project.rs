//! A manifest with its lock, and the steps from them to a toolchain.

use std::path::{Path, PathBuf};

use indicatif::DecimalBytes;
use itertools::{Itertools, iproduct};

use crate::compat::{Combination, Verdict};
use crate::error::{Error, Result};
use crate::fetch::Fetcher;
use crate::lock::{self, Lock, Locked};
use crate::manifest::{Manifest, Request};
use crate::platform::Platform;
use crate::report;
use crate::resolve::{Index, resolve, resolve_base, resolve_system};
use crate::smoke;
use crate::toolchain::Installer;
use crate::tree::Plan;

pub struct Project {
    pub manifest: Manifest,
    pub manifest_path: PathBuf,
    pub lock_path: PathBuf,
}

#[derive(Clone, Copy, PartialEq)]
pub enum LockPolicy {
    /// Fail rather than change the lock.
    Locked,
    /// Resolve what has changed, and keep the other pins.
    Refresh,
    /// Resolve everything anew.
    Update,
}

impl Project {
    pub fn open(manifest_path: &Path) -> Result<Self> {
        let manifest = Manifest::read(manifest_path)?;
        let manifest_path = std::path::absolute(manifest_path)?;
        Ok(Self { manifest, lock_path: manifest_path.with_extension("lock"), manifest_path })
    }

    pub fn dir(&self) -> &Path {
        self.manifest_path.parent().expect("a file lies in a folder")
    }

    /// The named or default request, unless it is known to fail.
    pub fn select(&self, name: Option<&str>) -> Result<&Request> {
        let request = self.manifest.select(name)?;
        Combination::of(request).check().map(|_| request)
    }

    /// The requests that are not known to fail. A matrix may hold others, but not only others.
    pub fn possible_requests(&self) -> Result<Vec<&Request>> {
        let checked =
            self.manifest.requests.iter().map(|request| Combination::of(request).check().map(|_| request));
        let (possible, refusals): (Vec<_>, Vec<_>) = checked.partition_result();
        match refusals.into_iter().next() {
            Some(refusal) if possible.is_empty() => Err(refusal),
            _ => Ok(possible),
        }
    }

    /// Returns a lock that answers the manifest, writing it first if need be.
    pub fn lock(&self, fetcher: Fetcher, policy: LockPolicy) -> Result<Lock> {
        let wanted =
            iproduct!(self.possible_requests()?, self.manifest.platforms.iter().copied()).collect_vec();
        let old = if policy == LockPolicy::Update { Lock::default() } else { Lock::read(&self.lock_path)? };
        let stale = wanted.iter().find(|(request, platform)| old.entry(request, *platform).is_none());
        let glibc = &self.manifest.requests[0].glibc;
        let systems = self.manifest.platforms.iter().map(|platform| (*platform, glibc));
        let base = self.manifest.image.base.as_ref();
        if stale.is_none()
            && wanted.len() == old.toolchains.len()
            && systems.eq(old.systems.iter().map(|system| (system.platform, &system.glibc)))
            && base == old.base.as_ref().map(|base| &base.image)
        {
            return Ok(old);
        }
        if policy == LockPolicy::Locked {
            return Err(self.staleness(&old, stale));
        }
        for request in &self.manifest.requests {
            if Combination::of(request).check().is_err() {
                report::warn(format_args!(
                    "{} cannot work and is left out; `cuclang check` says why",
                    request.name()
                ));
            }
        }
        let index = Index::open(fetcher.store, fetcher.network)?;
        let entry = |(request, platform): (&Request, Platform)| -> Result<Locked> {
            if let Some(fresh) = old.entry(request, platform) {
                return Ok(fresh.clone());
            }
            let locked = resolve(&index, request, platform, old.closest(request, platform))?;
            let Locked { llvm, cuda, archives, .. } = &locked;
            let size = DecimalBytes(locked.download_size());
            report::status(
                "Locked",
                format_args!(
                    "LLVM {llvm} with CUDA {cuda} for {platform}: {} archives, {size}",
                    archives.len()
                ),
            );
            Ok(locked)
        };
        let system =
            |platform: &Platform| match old.systems.iter().find(|system| system.platform == *platform) {
                Some(fresh) if fresh.glibc == *glibc => Ok(fresh.clone()),
                previous => resolve_system(&index, glibc, *platform, previous),
            };
        let pinned = |image: &String| match &old.base {
            Some(fresh) if fresh.image == *image => Ok(fresh.clone()),
            _ => resolve_base(fetcher.network, image),
        };
        let new = Lock {
            toolchains: wanted.into_iter().map(entry).try_collect()?,
            systems: self.manifest.platforms.iter().map(system).try_collect()?,
            base: base.map(pinned).transpose()?,
        };
        new.write(&self.lock_path)
            .map_err(|error| error.context(format!("could not write {}", self.lock_path.display())))?;
        Ok(new)
    }

    fn staleness(&self, lock: &Lock, stale: Option<&(&Request, Platform)>) -> Error {
        let cause =
            match stale.map(|(request, platform)| (request, platform, lock.closest(request, *platform))) {
                _ if !self.lock_path.exists() => "it does not exist".to_owned(),
                None => "it has other toolchains, or another base for images, than the manifest asks for"
                    .to_owned(),
                Some((request, platform, None)) => format!("it has no {} for {platform}", request.name()),
                Some((request, _, Some(locked))) => {
                    let asked = lock::terms(request);
                    let only_in = |these: &[String], those: &[String]| {
                        these.iter().filter(|term| !those.contains(term)).join(", ")
                    };
                    let (added, removed) =
                        (only_in(&asked, &locked.request), only_in(&locked.request, &asked));
                    let changes = [("added", added), ("removed", removed)]
                        .into_iter()
                        .filter(|(_, terms)| !terms.is_empty());
                    format!(
                        "the manifest has {}",
                        changes.map(|(verb, terms)| format!("{verb} `{terms}`")).join(" and ")
                    )
                }
            };
        Error::new(format!("{} does not match the manifest", self.lock_path.display()))
            .because(cause)
            .hint("run `cuclang lock` and commit the result")
    }
}

/// The verdict on a request, for the versions that its lock entry has settled on.
fn verdict(request: &Request, locked: &Locked) -> Result<Verdict> {
    Combination {
        llvm: locked.llvm.major(),
        cuda: locked.cuda.series(),
        libstdcxx: locked.libstdcxx().map(|version| version.major()),
        ..Combination::of(request)
    }
    .check()
}

/// Prepares the install of one request.
pub fn installer<'a>(
    fetcher: Fetcher<'a>,
    request: &'a Request,
    lock: &'a Lock,
    platform: Platform,
) -> Result<Installer<'a>> {
    let locked = lock.entry(request, platform).ok_or_else(|| {
        Error::bad_request(format!("the manifest has no toolchain for this machine, which is {platform}"))
            .hint(format!("add \"{platform}\" to host.platforms"))
    })?;
    let plan = Plan { request, locked, verdict: verdict(request, locked)? };
    Ok(Installer { fetcher, plan, judge: smoke::judge_untested })
}
