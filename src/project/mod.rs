//! A manifest with its lock, and the steps from them to a toolchain.

mod locking;
mod unpin;

use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};

use itertools::{Itertools, iproduct};

use crate::base::digest::Digest;
use crate::base::error::{Error, Result};
use crate::base::platform::Platform;
use crate::compat::{Combination, Verdict};
use crate::fetch::recipe::Recipe;
use crate::fetch::{self, Fetcher};
use crate::spec::lock::{Lock, Locked};
use crate::spec::manifest::{Manifest, Request};
use crate::toolchain::smoke;
use crate::toolchain::tree::{Compiler, Plan};
use crate::toolchain::{Installer, Owner};

pub use locking::LockPolicy;

pub struct Project {
    pub manifest: Manifest,
    pub manifest_path: PathBuf,
    pub lock_path: PathBuf,
}

impl Project {
    pub fn open(manifest_path: &Path) -> Result<Self> {
        let manifest = Manifest::read(manifest_path)?;
        // The store knows a project by this path, which must not depend on the folder it was named from.
        let named = std::path::absolute(manifest_path)?;
        let manifest_path =
            fs_err::canonicalize(named.with_file_name(""))?.join(named.file_name().unwrap_or_default());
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

    /// Prepares the install of one request.
    pub fn installer<'a>(
        &'a self,
        fetcher: Fetcher<'a>,
        request: &'a Request,
        lock: &'a Lock,
        platform: Platform,
        compiler: Compiler,
    ) -> Result<Installer<'a>> {
        if compiler == Compiler::Nvidia && !request.nvcc {
            return Err(Error::bad_request("the manifest does not ask for NVIDIA's compiler")
                .hint("write `nvcc = true` under [cuda]"));
        }
        let locked = lock.entry(request, platform).ok_or_else(|| {
            Error::bad_request(format!("the manifest has no toolchain for this machine, which is {platform}"))
                .hint(format!("add \"{platform}\" to host.platforms"))
        })?;
        let mut verdict = verdict(request, locked)?;
        if compiler == Compiler::Nvidia {
            verdict.fixes.clear();
            verdict.untested.clear();
            verdict.ptx_of = locked.cuda.series().into();
        }
        let plan = Plan { request, locked, verdict, compiler };
        let owner = Owner {
            manifest: &self.manifest_path,
            lock: &self.lock_path,
            is_default: self.manifest.select(None).is_ok_and(|default| default == request),
            without_fixes: &[],
        };
        Ok(Installer { fetcher, plan, owner, probe: smoke::probe_untested })
    }

    /// Tells the store what it must keep for this project.
    pub fn register(&self, fetcher: Fetcher, lock: &Lock) {
        let state =
            |path: &Path| path.metadata().ok().map(|file| (file.ino(), file.ctime(), file.ctime_nsec()));
        let revision =
            Digest::of(&(env!("CUCLANG_FINGERPRINT"), state(&self.manifest_path), state(&self.lock_path)));
        // A read-only store still serves, and nothing can be collected from it.
        let _ = fetcher.store.register(&self.manifest_path, revision, || self.store_keys(fetcher, lock));
    }

    fn store_keys(&self, fetcher: Fetcher, lock: &Lock) -> Vec<String> {
        let compilers = [Compiler::Clang, Compiler::Nvidia];
        let installers = iproduct!(&self.manifest.requests, &self.manifest.platforms, compilers).filter_map(
            |(request, platform, compiler)| self.installer(fetcher, request, lock, *platform, compiler).ok(),
        );
        let toolchains = installers.flat_map(|installer| {
            let recipes = installer.plan.recipes();
            let unpacked = recipes.iter().map(|(archive, recipe)| fetch::key(archive, recipe));
            let shared = unpacked.chain([installer.plan.describe().key]).collect_vec();
            let own =
                shared.iter().map(|key| installer.own_key(key)).chain([installer.slot_key()]).collect_vec();
            [shared, own, recipes.iter().map(|(archive, _)| archive.key()).collect()].concat()
        });
        let of_systems = lock.systems.iter().flat_map(|system| &system.archives);
        let archives =
            of_systems.flat_map(|archive| [fetch::key(archive, &Recipe::of_system(archive)), archive.key()]);
        let others =
            lock.systems.iter().map(|system| system.key()).chain(lock.base.iter().map(|base| base.key()));
        toolchains.chain(archives).chain(others).unique().collect()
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
