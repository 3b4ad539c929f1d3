//! A toolchain as a list of files. Every output serialises this list, so outputs cannot disagree.

mod content;
mod layout;
mod loader;
mod nvidia;
mod own_llvm;
mod plan;
mod relocate;
mod setup;
mod system;
mod write;

use std::collections::btree_map::{BTreeMap, Entry};

use itertools::Itertools;

use crate::base::error::{Error, Result};
use crate::base::rel_path::RelPath;
use crate::base::version::Version;
use crate::fetch::Unpacked;
use crate::fetch::recipe::expand;
use crate::spec::lock::WHOLE_LLVM;
use crate::store::archive::glob_set;

pub use content::Content;
pub use plan::{Compiler, Description, Plan};
pub use setup::DESCRIPTION;
pub use system::SYSTEM_ROOT;
pub use write::Sharing;

/// As many as Linux follows.
const MOST_LINKS: usize = 40;
/// The origin of what cuclang writes.
const OWN: &str = "cuclang";

#[derive(Default)]
pub struct Tree<'a> {
    files: BTreeMap<RelPath, File<'a>>,
    /// The packages' own versions of files that cuclang has patched.
    replaced: Vec<(RelPath, File<'a>)>,
    /// What an LLVM that is not the channel's needs.
    pub glibc: Option<Version>,
}

struct File<'a> {
    /// The package that it comes from, or `cuclang`.
    origin: &'a str,
    content: Content,
}

impl<'a> Tree<'a> {
    pub fn assemble(plan: &Plan, unpacked: &[Unpacked<'a>]) -> Result<Self> {
        let mut tree = Self::default();
        // An LLVM from elsewhere comes last, and takes libraries from the others.
        for package in unpacked.iter().sorted_by_key(|package| &*package.archive.name == WHOLE_LLVM) {
            layout::add_package(&mut tree, plan, package)?;
        }
        setup::add(&mut tree, plan)?;
        tree.finish()
    }

    /// Every file with its origin. Those that were replaced come first, so that an image's lower
    /// layers need not depend on cuclang's fixes.
    pub fn with_replaced(&self) -> impl Iterator<Item = (&RelPath, &'a str, &Content)> {
        let replaced = self.replaced.iter().map(|(path, file)| (path, file));
        replaced.chain(&self.files).map(|(path, file)| (path, file.origin, &file.content))
    }

    pub fn add_own(&mut self, path: &str, content: Content) -> Result<()> {
        self.add(path, OWN, content)
    }

    /// Takes out the files of these tools and packages.
    pub fn leave_out(&mut self, names: &[String], plan: &Plan) -> Result<()> {
        let tools = plan.request.tools.iter().filter(|tool| names.iter().any(|name| name == tool.name));
        let (llvm, platform) = (plan.locked.llvm.major(), plan.locked.platform);
        let files = glob_set(
            tools.flat_map(|tool| tool.files).map(|file| expand(file, llvm, platform)).collect_vec().iter(),
        )?;
        // Clang's driver and CMake run these, whether or not the manifest has `llvm-tools`.
        let is_core = |path: &str| {
            ["ar", "ranlib", "offload-binary"].iter().any(|it| path.strip_prefix("bin/llvm-") == Some(it))
        };
        self.files.retain(|path, file| {
            is_core(path) || !(files.is_match(&**path) || names.iter().any(|name| name == file.origin))
        });
        self.drop_broken_links();
        Ok(())
    }

    fn text(&self, path: &str) -> Result<Option<String>> {
        let text = |file: &File| Ok(String::from_utf8_lossy(&file.content.bytes()?).into_owned());
        self.files.get(path).map(text).transpose()
    }

    /// Edits a text file. Returns whether the tree has it, and it held the text.
    fn patch(&mut self, path: &str, old: &str, new: &str) -> Result<bool> {
        let Some(text) = self.text(path)?.filter(|text| text.contains(old)) else { return Ok(false) };
        let (path, file) = self.files.remove_entry(path).expect("it was just read");
        self.add_own(&path, Content::text(text.replace(old, new)))?;
        self.replaced.extend((file.origin != OWN).then_some((path, file)));
        Ok(true)
    }

    fn finish(mut self) -> Result<Self> {
        self.drop_broken_links();
        self.check_parents()?;
        Ok(self)
    }

    fn add(&mut self, path: &str, origin: &'a str, content: Content) -> Result<()> {
        match self.files.entry(path.parse()?) {
            Entry::Vacant(place) => drop(place.insert(File { origin, content })),
            Entry::Occupied(earlier) if earlier.get().content.is_copy_of(&content) => {}
            Entry::Occupied(earlier) => return Err(clash(path, earlier.get().origin, origin)),
        }
        Ok(())
    }

    fn contains(&self, path: &str) -> bool {
        self.files.contains_key(path)
    }

    fn is_folder(&self, path: &str) -> bool {
        use std::ops::Bound::{Included, Unbounded};
        let folder = format!("{path}/");
        let mut after = self.files.range::<str, _>((Included(folder.as_str()), Unbounded));
        after.next().is_some_and(|(inside, _)| inside.starts_with(&folder))
    }

    /// A link to a pruned file would mislead build systems, and one that leaves the tree would
    /// make it depend on the host.
    fn drop_broken_links(&mut self) {
        let links = self.files.iter().filter(|(_, file)| matches!(file.content, Content::Link(_)));
        let broken: Vec<_> =
            links.map(|(path, _)| path.clone()).filter(|path| !self.leads_inside(path)).collect();
        for path in broken {
            self.files.remove(&path);
        }
    }

    /// Follows a path as the kernel would.
    fn leads_inside(&self, path: &str) -> bool {
        let mut pending: Vec<&str> = path.rsplit('/').collect();
        let mut reached = Vec::new();
        let mut links = 0;
        while let Some(name) = pending.pop() {
            match name {
                "" | "." => {}
                ".." if reached.pop().is_none() => return false,
                ".." => {}
                _ => {
                    reached.push(name);
                    let here = reached.join("/");
                    match self.files.get(here.as_str()).map(|file| &file.content) {
                        Some(Content::Link(target)) if target.starts_with('/') || links == MOST_LINKS => {
                            return false;
                        }
                        Some(Content::Link(target)) => {
                            links += 1;
                            reached.pop();
                            pending.extend(target.rsplit('/'));
                        }
                        Some(_) => return pending.is_empty(),
                        None if !self.is_folder(&here) => return false,
                        None => {}
                    }
                }
            }
        }
        true
    }

    /// With no file below a link, writing the tree never follows one.
    fn check_parents(&self) -> Result<()> {
        for (path, file) in &self.files {
            if let Some((parent, other)) = path.parents().find_map(|parent| self.files.get_key_value(parent))
            {
                return Err(clash(parent, other.origin, file.origin));
            }
        }
        Ok(())
    }
}

fn clash(path: &str, first: &str, second: &str) -> Error {
    Error::bad_request(format!("{first} and {second} both supply {path}"))
        .hint("remove the entry of [packages] that brings one of them")
}
