//! An independent copy of a toolchain, in a folder of the user's.
//!
//! The folder may be a mount point or lie in one that the user cannot write, so the files are
//! staged inside it.

use std::ffi::OsString;
use std::path::Path;

use fs_err as fs;
use itertools::Itertools;

use super::{Installer, Toolchain};
use crate::base::error::{Error, Result};
use crate::base::inventory::{Depth, Inventory};
use crate::spec::lock::System;
use crate::store::{Claim, FixedUmask, Staging};
use crate::toolchain::tree::Sharing;
use cuclang_cc::toolchain::loader::LOADER;

const STAGING: &str = ".cuclang-staging";
/// The staging folder's name once it is whole. Any run may then move its contents into place.
const READY: &str = ".cuclang-ready";
const INVENTORY: &str = "share/cuclang/inventory.json";

impl Installer<'_> {
    /// With `loader_of`, the toolchain brings that system's glibc.
    pub fn in_prefix(&self, prefix: &Path, loader_of: Option<&System>) -> Result<Toolchain> {
        let _umask = FixedUmask::set();
        let is_new = !prefix.exists();
        fs::create_dir_all(prefix)?;
        let toolchain = Toolchain { root: fs::canonicalize(prefix)?, description: self.plan.describe() };
        let _claim = Claim::on(fs::File::open(prefix)?, &prefix.to_string_lossy())?;
        let filled = self.fill_prefix(&toolchain, loader_of);
        if filled.is_err() && is_new {
            let _ = fs::remove_dir(prefix);
        }
        filled.map(|()| toolchain)
    }

    fn fill_prefix(&self, wanted: &Toolchain, loader_of: Option<&System>) -> Result<()> {
        let root = &wanted.root;
        if names_in(root)?.iter().any(|name| name != STAGING && name != "lost+found") {
            publish(root)?;
            return check_holds(wanted, loader_of.is_some());
        }
        let staging = Staging::new(root.join(STAGING))?;
        self.build(staging.path(), root, Sharing::Copied, loader_of)?
            .write(&staging.path().join(INVENTORY))?;
        fs::rename(staging.path(), root.join(READY))?;
        publish(root)
    }
}

fn publish(root: &Path) -> Result<()> {
    let ready = root.join(READY);
    if ready.symlink_metadata().is_ok_and(|folder| folder.is_dir()) {
        // With `bin` last, no compiler appears before the rest is there.
        for name in names_in(&ready)?.iter().sorted_by_key(|name| *name == "bin") {
            if root.join(name).symlink_metadata().is_ok() {
                return Err(refusal(root, "is not empty"));
            }
            fs::rename(ready.join(name), root.join(name))?;
        }
        fs::remove_dir(ready)?;
    }
    Ok(())
}

fn check_holds(Toolchain { root, description }: &Toolchain, has_loader: bool) -> Result<()> {
    let present = Toolchain::at(root).map_err(|_| refusal(root, "is not empty"))?;
    if present.description != *description || root.join(LOADER).exists() != has_loader {
        return Err(refusal(root, "holds another toolchain"));
    }
    let inventory = Inventory::read(&root.join(INVENTORY));
    match inventory.as_ref().map_or(Some(INVENTORY), |inventory| inventory.changed(root, Depth::Contents)) {
        Some(name) => {
            Err(refusal(root, &format!("holds this toolchain, but its {name} is missing or has changed")))
        }
        None => Ok(()),
    }
}

fn refusal(root: &Path, state: &str) -> Error {
    Error::bad_request(format!("{} {state}", root.display()))
        .hint("give --prefix a new or empty folder, such as ./toolchain")
}

fn names_in(dir: &Path) -> Result<Vec<OsString>> {
    Ok(fs::read_dir(dir)?.map_ok(|entry| entry.file_name()).try_collect()?)
}
