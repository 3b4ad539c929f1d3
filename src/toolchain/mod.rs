//! A toolchain on disk: in the store, or copied to a folder of the user's.

mod bazelrc;
mod environment;
mod export;
mod prefix;
mod slot;
pub mod smoke;
pub mod tree;
mod venv;

use std::io;
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};
use std::time::Instant;

use fs_err as fs;

use crate::base::digest::Digest;
use crate::base::error::{Error, Result};
use crate::base::inventory::Inventory;
use crate::base::platform::{self, Platform};
use crate::base::report;
use crate::base::version::Version;
use crate::fetch::recipe::Recipe;
use crate::fetch::{self, Fetcher, Unpacked};
use crate::spec::lock::{Archive, System};
use crate::store::{FixedUmask, Shelf};
use crate::toolchain::tree::{DESCRIPTION, Description, Plan, Sharing, Tree};

pub use environment::Environment;
pub use export::Syntax;
pub use slot::Owner;

pub struct Toolchain {
    pub root: PathBuf,
    pub description: Description,
}

pub struct Installer<'a> {
    pub fetcher: Fetcher<'a>,
    pub plan: Plan<'a>,
    pub owner: Owner<'a>,
    /// Passes or fails the finished files before anyone else can see them.
    pub probe: fn(&Toolchain, &Plan) -> Result<()>,
}

impl<'a> Installer<'a> {
    /// The name of a store entry that no other project may use.
    pub fn own_key(&self, key: &str) -> String {
        Digest::of(&(self.owner.manifest.as_os_str().as_bytes(), key)).short()
    }

    /// The entry with an archive's verified files if the store has it, or else the one for a bundle's.
    pub fn verified_key(&self, archive: &Archive, recipe: &Recipe) -> std::result::Result<String, String> {
        let key = fetch::key(archive, recipe);
        if self.fetcher.store.has(Shelf::Unpacked, &key) { Ok(key) } else { Err(self.own_key(&key)) }
    }

    /// No lock can vouch for a bundle's files, so they serve only the project that took them.
    fn bundled_key(&self, archive: &Archive, recipe: &Recipe) -> Option<String> {
        self.verified_key(archive, recipe).err().filter(|own| self.fetcher.store.has(Shelf::Unpacked, own))
    }

    fn has_bundled_files(&self) -> bool {
        self.plan.recipes().iter().any(|(archive, recipe)| self.bundled_key(archive, recipe).is_some())
    }

    pub fn unpacked(&self) -> Result<Vec<Unpacked<'a>>> {
        let key = |archive: &Archive, recipe: &Recipe| {
            self.bundled_key(archive, recipe).unwrap_or_else(|| fetch::key(archive, recipe))
        };
        self.fetcher.unpack_all_as(&self.plan.recipes(), key)
    }

    fn shared(&self) -> Result<PathBuf> {
        let (store, key) = (self.fetcher.store, self.plan.describe().key);
        let fill =
            |dir: &Path| self.build(dir, &store.shelf(Shelf::Toolchains).join(&key), Sharing::Linked, None);
        store.ensure_listed(Shelf::Toolchains, &key, &self.plan.locked.name, fill)
    }

    /// The files, for a use other than an install. What is untested is still probed by one.
    pub fn probed_tree(&self) -> Result<Tree<'a>> {
        if !self.plan.verdict.untested.is_empty() && self.plan.locked.platform == Platform::HOST {
            self.in_store()?;
        }
        self.tree()
    }

    /// The store's folder for another form of this toolchain, which is to be used at `root`.
    pub fn variant(
        &self,
        name: &str,
        root: &Path,
        tree: impl FnOnce() -> Result<Tree<'a>>,
    ) -> Result<PathBuf> {
        let _umask = FixedUmask::set();
        let key = format!("{}-{name}", self.own_key(&self.plan.describe().key));
        let fill = |dir: &Path| tree()?.write(dir, root, Sharing::Linked);
        self.fetcher.store.ensure_listed(Shelf::Toolchains, &key, &self.plan.locked.name, fill)
    }

    fn tree(&self) -> Result<Tree<'a>> {
        Tree::assemble(&self.plan, &self.unpacked()?)
    }

    fn build(
        &self,
        dir: &Path,
        root: &Path,
        sharing: Sharing,
        loader_of: Option<&System>,
    ) -> Result<Inventory> {
        let started = Instant::now();
        let locked = self.plan.locked;
        if loader_of.is_none() {
            check_starts_here(self.plan.llvm_glibc().as_ref())?;
        }
        let mut tree = self.tree()?;
        match loader_of {
            Some(system) => tree.add_loader(self.fetcher, system)?,
            None => check_starts_here(tree.glibc.as_ref())?,
        }
        let inventory = tree.write(dir, root, sharing)?;
        (self.probe)(
            &Toolchain { root: fs::canonicalize(dir)?, description: self.plan.describe() },
            &self.plan,
        )?;
        let seconds = started.elapsed().as_secs_f32();
        report::status(
            "Installed",
            format_args!("LLVM {} with CUDA {} in {seconds:.1} s", locked.llvm, locked.cuda),
        );
        Ok(inventory)
    }
}

impl Toolchain {
    pub fn at(root: &Path) -> Result<Self> {
        let read = || -> io::Result<Self> {
            Ok(Self {
                root: fs::canonicalize(root)?,
                description: serde_json::from_slice(&fs::read(root.join(DESCRIPTION))?)?,
            })
        };
        read().map_err(|error| {
            Error::bad_request(format!("{} holds no toolchain", root.display())).because(error)
        })
    }

    pub fn program(&self, name: &str) -> PathBuf {
        self.root.join("bin").join(name)
    }
}

fn check_starts_here(needed: Option<&Version>) -> Result<()> {
    match needed.and_then(|needed| Some((needed, platform::host_glibc()?))) {
        Some((needed, present)) if *needed > present => {
            Err(Error::bad_request(format!("this LLVM needs glibc {needed}, and this machine has {present}")).hint(
                "take LLVM from conda-forge, or use `run --sandbox` or `install --prefix DIR --own-loader`, which bring a glibc",
            ))
        }
        _ => Ok(()),
    }
}
