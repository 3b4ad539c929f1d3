//! The path that stays the same for a project, whatever its manifest comes to say.

use std::collections::BTreeSet;
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use cuclang_cc::toolchain::REAL_CLANG;
use cuclang_cc::toolchain::project::{self, ANSWERED, FORMER_ARCHS, INPUTS, OUTPUTS, STAMP, STATE};
use fs_err as fs;
use fs_err::os::unix::fs::symlink;
use itertools::Itertools;
use rustix::fs::{AtFlags, CWD, Timespec, Timestamps, utimensat};

use super::tree::{Compiler, Description, Sharing};
use super::{Installer, Toolchain, venv};
use crate::base::digest::Digest;
use crate::base::elf::Elf;
use crate::base::error::Result;
use crate::base::files;
use crate::base::inventory::{Inventory, Item};
use crate::base::report;
use crate::store::{FixedUmask, Shelf, outputs};

/// These take the toolchain's root from their own place, so a link would give away the shared one.
const SELF_LOCATING: [&str; 3] = ["bin/clang", REAL_CLANG, "bin/clang.cfg"];
/// The folders that hold those, or that programs find libraries through.
const OWN_FOLDERS: [&str; 7] =
    ["bin", "lib", "share", "share/cuclang", "targets", "targets/sbsa-linux", "targets/x86_64-linux"];

/// Whose toolchain it is.
#[derive(Clone, Copy)]
pub struct Owner<'a> {
    pub manifest: &'a Path,
    pub lock: &'a Path,
    /// The entry that is used unless another is named has one path, whichever it is.
    pub is_default: bool,
    pub without_fixes: &'a [String],
}

impl Installer<'_> {
    pub fn slot_key(&self) -> String {
        let entry = (!self.owner.is_default).then_some(&self.plan.locked.name);
        Digest::of(&(self.own_key(""), entry, self.plan.compiler, self.owner.without_fixes)).short()
    }

    /// The project's toolchain, brought in step with its lock.
    pub fn in_store(&self) -> Result<Toolchain> {
        let (store, key, description) = (self.fetcher.store, self.slot_key(), self.plan.describe());
        let (root, state) = (store.shelf(Shelf::Projects).join(&key), store.state(&key));
        // Before the install, during which they may be edited again.
        let fingerprint = project::fingerprint([self.owner.manifest, self.owner.lock]);
        let _umask = FixedUmask::set();
        let shared = self.may_share(&description).then(|| self.shared()).transpose()?;
        let former = || Toolchain::at(&root).ok().map(|toolchain| toolchain.description);
        let fill = |dir: &Path| {
            let mut inventory = match &shared {
                Some(_) => link_to_shared(dir, &description.key, store.shelf(Shelf::Toolchains))?,
                None => self.build(dir, &root, Sharing::Linked, None)?,
            };
            keep_libraries(&root, dir, &state, &mut inventory)?;
            let target =
                format!("../../../../{}", state.strip_prefix(store.root()).unwrap_or(&state).display());
            symlink(&target, dir.join(STATE))?;
            inventory.0.insert(STATE.into(), Item::Link(target));
            self.record_change(&state, former().as_ref(), &description)?;
            Ok(inventory)
        };
        let is_current = || former().is_some_and(|former| former.key == description.key);
        let installed = store.ensure_current(Shelf::Projects, &key, &self.plan.locked.name, is_current, fill);
        let root = match installed {
            Err(error) if store.is_read_only() => {
                shared.or_else(|| self.anothers(&description)).ok_or(error)?
            }
            installed => installed?,
        };
        if let Some(fingerprint) = fingerprint.filter(|_| state.exists())
            && !fs::read(state.join(ANSWERED)).is_ok_and(|answered| answered == fingerprint.as_bytes())
        {
            match files::replace_with(&state.join(ANSWERED), |file| {
                Ok(file.write_all(fingerprint.as_bytes())?)
            }) {
                // The driver would refuse to work at the project's own path.
                Err(_) if store.is_read_only() && self.may_share(&description) => {
                    return Ok(Toolchain { root: self.shared()?, description });
                }
                other => other?,
            }
        }
        Ok(Toolchain { root, description })
    }

    /// Packages have their folder written into them, and a bundle's files are on its maker's word.
    fn may_share(&self, description: &Description) -> bool {
        self.plan.request.packages.is_empty()
            && self.plan.compiler == Compiler::Clang
            && (self.fetcher.store.has(Shelf::Toolchains, &description.key) || !self.has_bundled_files())
    }

    /// The same toolchain in another project's place, for a store that can take no more.
    fn anothers(&self, description: &Description) -> Option<PathBuf> {
        let entries = self.fetcher.store.entries().into_iter().filter(|entry| entry.shelf == Shelf::Projects);
        entries
            .map(|entry| entry.path)
            .find(|root| Toolchain::at(root).is_ok_and(|it| it.description == *description))
    }

    fn record_change(&self, state: &Path, former: Option<&Description>, new: &Description) -> Result<()> {
        fs::create_dir_all(state.join(OUTPUTS))?;
        for (name, file) in INPUTS.into_iter().zip([self.owner.manifest, self.owner.lock]) {
            if !state.join(name).is_symlink() {
                symlink(file, state.join(name))?;
            }
        }
        venv::create(state, &self.fetcher.store.shelf(Shelf::Projects).join(self.slot_key()), new)?;
        if fs::read(state.join(STAMP)).is_ok_and(|key| key == new.key.as_bytes()) {
            return Ok(());
        }
        if let Some(former) = former.filter(|former| former.archs != new.archs) {
            let mut record =
                fs::OpenOptions::new().append(true).create(true).open(state.join(FORMER_ARCHS))?;
            writeln!(record, "{}", former.archs.iter().map(|arch| arch.bare()).join(";"))?;
        }
        // Make sees no other reason to build a file again that has no dependency file.
        let long_ago = Timespec { tv_sec: 1, tv_nsec: 0 };
        let times = Timestamps { last_access: long_ago, last_modification: long_ago };
        let aged =
            outputs(state).filter(|file| utimensat(CWD, file, &times, AtFlags::empty()).is_ok()).count();
        if aged > 0 {
            report::status("Outdated", format_args!("{aged} built files, since the toolchain has changed"));
        }
        Ok(fs::write(state.join(STAMP), &new.key)?)
    }
}

/// A few folders of links, which take far less time to make than a whole tree.
fn link_to_shared(dir: &Path, key: &str, shelf: PathBuf) -> Result<Inventory> {
    let shared = shelf.join(key);
    for folder in [""].into_iter().chain(OWN_FOLDERS).filter(|folder| shared.join(folder).is_dir()) {
        fs::create_dir_all(dir.join(folder))?;
        for entry in fs::read_dir(shared.join(folder))? {
            let name = Path::new(folder).join(entry?.file_name());
            let (from, to) = (shared.join(&name), dir.join(&name));
            if let Ok(target) = from.read_link() {
                symlink(target, to)?;
            } else if SELF_LOCATING.map(Path::new).contains(&&*name) {
                link_or_copy(&from, &to)?;
            } else if !OWN_FOLDERS.map(Path::new).contains(&&*name) {
                let up = "../".repeat(name.components().count() + 1);
                symlink(Path::new(&up).join(Shelf::Toolchains.name()).join(key).join(name), to)?;
            }
        }
    }
    Ok(Inventory::take(dir)?)
}

/// If a program that the project has built needs a library which the new toolchain lacks, the
/// old libraries stay. They keep only their versioned names, which no link finds.
fn keep_libraries(old: &Path, new: &Path, state: &Path, inventory: &mut Inventory) -> Result<()> {
    let names = fs::read_dir(old.join("lib")).into_iter().flatten().flatten();
    let lost: BTreeSet<_> = names
        .filter_map(|entry| entry.file_name().into_string().ok())
        .filter(|name| name.contains(".so") && !["libLLVM", "libclang"].iter().any(|it| name.starts_with(it)))
        .filter(|name| !new.join("lib").join(name).is_symlink() && !new.join("lib").join(name).exists())
        .collect();
    let programs = outputs(state).filter(|_| !lost.is_empty()).filter_map(|file| Elf::read(&file).ok()?);
    let needed: BTreeSet<_> = programs.flat_map(|program| program.libraries).collect();
    if needed.is_disjoint(&lost) {
        return Ok(());
    }
    for name in lost.iter().filter(|name| !name.ends_with(".so") || needed.contains(*name)) {
        let Ok(real) = old.join("lib").join(name).canonicalize() else { continue };
        let name = format!("lib/{name}");
        link_or_copy(&real, &new.join(&name))?;
        inventory.0.insert(name.clone(), Item::at(&new.join(name))?);
    }
    Ok(())
}

fn link_or_copy(from: &Path, to: &Path) -> io::Result<()> {
    fs::hard_link(from, to).or_else(|_| fs::copy(from, to).map(drop))
}
