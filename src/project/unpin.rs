//! `lock --update NAME`: frees some pins of a lock, and keeps the others.

use crate::base::error::{Error, Result, suggest};
use crate::fetch::recipe::expand;
use crate::fetch::role::Role;
use crate::spec::catalog;
use crate::spec::lock::{Archive, Lock, Locked};
use crate::spec::manifest::Request;

/// Marks an entry as stale, and still as the closest to its request.
const STALE: &str = "update";

pub fn unpinned(mut lock: Lock, names: &[String], request: &Request) -> Result<Lock> {
    let whole = lock.toolchains.clone();
    for name in names.iter().map(|name| name.to_lowercase()) {
        let is_named = |archive: &&Archive, locked: &Locked| names_archive(&name, archive, locked, request);
        let is_known = whole.iter().any(|locked| locked.archives.iter().any(|it| is_named(&it, locked)));
        if !is_known && !lock.systems.iter().flat_map(|system| &system.archives).any(|it| *it.name == *name) {
            let locked = whole.iter().flat_map(|locked| &locked.archives).map(|archive| &*archive.name);
            return Err(Error::bad_request(format!("the lock has no `{name}`")).hint(suggest(&name, locked)));
        }
        for (locked, whole) in lock.toolchains.iter_mut().zip(&whole) {
            for archive in whole.archives.iter().filter(|archive| is_named(archive, whole)) {
                locked.archives.retain(|pinned| pinned != archive);
                // One release supplies all of LLVM, and all of NVIDIA's own archives.
                match Role::of(archive, request) {
                    Role::Llvm => locked.llvm = 0.into(),
                    Role::Cuda | Role::Library(_) => locked.cuda = 0.into(),
                    _ => {}
                }
                locked.request.push(STALE.into());
            }
        }
        for system in lock.systems.iter_mut().filter(|_| !is_known) {
            system.archives.retain(|archive| *archive.name != *name);
            system.glibc = 0.into();
        }
    }
    Ok(lock)
}

/// A name is a package's, a library's or a tool's, or `llvm` or `cuda`.
fn names_archive(name: &str, archive: &Archive, locked: &Locked, request: &Request) -> bool {
    let component = catalog::library(name).or(catalog::tool(name)).ok();
    let packages = component.iter().flat_map(|component| component.packages.iter().chain(component.archives));
    let mut packages = packages.map(|package| expand(package, locked.llvm.major(), locked.platform));
    match (name, Role::of(archive, request)) {
        ("llvm", Role::Llvm) | ("cuda", Role::Cuda | Role::Library(_)) => true,
        _ => {
            *archive.name == *name
                || packages.any(|it| it.trim_end_matches("-dev") == archive.name.trim_end_matches("-dev"))
        }
    }
}
