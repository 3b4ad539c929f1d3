//! An LLVM or CUDA that is already on this machine, read as if it were an archive.

mod libraries;
pub mod version;

use std::collections::{BTreeMap, BTreeSet};
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};
use std::{io, iter};

use fs_err as fs;
use itertools::Itertools;
use serde::{Deserialize, Serialize};
use walkdir::{DirEntry, WalkDir};

use crate::base::digest::{Digest, Hashing};
use crate::base::elf::Elf;
use crate::base::error::{Error, Result};
use crate::base::files::check_present;
use crate::base::inventory::Inventory;
use crate::base::rel_path::RelPath;
use crate::base::report;
use crate::oci::descriptor::parse;
use crate::store::archive::{ALIASES, Extractor, Keep, Kind, LLVM_LICENCE, plain_name};
use crate::store::{Shelf, Store};
use cuclang_cc::toolchain::loader::HOST_LIBRARIES;

const PIN: &str = "pin.json";

#[derive(Clone, Debug, PartialEq)]
pub struct Folder {
    pub root: PathBuf,
    /// Whether to take along the libraries that its programs load.
    pub with_libraries: bool,
}

/// The wanted files of a folder, by their names in a toolchain.
pub struct Survey {
    files: BTreeMap<RelPath, Found>,
    /// Links that were left out.
    outside: BTreeSet<String>,
}

enum Found {
    File(PathBuf),
    /// To another file of the survey, beside it.
    Link(String),
}

/// What the lock says of a folder. It leaves out the host's libraries, which differ between machines.
#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
pub struct Pin {
    pub sha256: Digest,
    pub size: u64,
}

impl Folder {
    pub fn survey(&self, keep: &Keep) -> Result<Survey> {
        check_present(&self.root)
            .map_err(|absent| absent.hint("correct `path` in the manifest, or install from a bundle"))?;
        self.walk(keep).map_err(|error| error.context(format!("could not read {}", self.root.display())))
    }

    fn walk(&self, keep: &Keep) -> Result<Survey> {
        let root = fs::canonicalize(&self.root)?;
        let is_wanted = keep.matcher()?;
        let (mut files, mut outside) = (BTreeMap::new(), BTreeSet::new());
        for file in places(keep).iter().flat_map(|(dir, depth)| files_below(&root, dir, *depth)) {
            let (path, is_inside) = file?;
            let name = plain_name(&path.strip_prefix(&root).unwrap_or(&path).to_string_lossy());
            if !is_wanted(&name) {
                continue;
            }
            // A link out of the folder could carry a private file into an image, so it must lead to a program.
            if is_inside || Elf::read(&path)?.is_some() {
                files.entry(name.parse::<RelPath>()?).or_insert(path);
            } else {
                outside.insert(name);
            }
        }
        if self.with_libraries {
            let programs =
                files.iter().filter(|(name, _)| name.starts_with("bin/")).map(|(_, path)| path.clone());
            for (name, path) in libraries::loaded_by(&root, programs.collect())? {
                let dir = if libraries::is_hosts(&name, &path) { HOST_LIBRARIES } else { "lib" };
                files.insert(format!("{dir}/{name}").parse()?, path);
            }
        }
        let found = |(name, path): (&RelPath, &PathBuf)| {
            let target = path.read_link().ok().and_then(|target| target.into_os_string().into_string().ok());
            let beside = |target: &String| {
                files.contains_key(&*Path::new(&**name).with_file_name(target).to_string_lossy())
            };
            (name.clone(), target.filter(beside).map_or(Found::File(path.clone()), Found::Link))
        };
        Ok(Survey { files: files.iter().map(found).collect(), outside })
    }
}

impl Survey {
    pub fn names(&self) -> impl Iterator<Item = &str> + Clone {
        self.files.keys().map(|name| &**name)
    }

    /// Adds why a file that is there may count as missing.
    pub fn explain(&self, missing: Error) -> Error {
        match self.left_out() {
            Some(links) => missing.because(links),
            None => missing,
        }
    }

    fn left_out(&self) -> Option<String> {
        let (first, links) = (self.outside.first()?, report::counted(self.outside.len(), "link"));
        Some(format!("left out {links} to files outside the folder, such as {first}"))
    }

    /// The files are read again only when their times, sizes or inodes have changed.
    pub fn pin(&self, store: &Store) -> Result<Pin> {
        let status = |(name, found): (&RelPath, &Found)| -> io::Result<String> {
            Ok(match found {
                Found::Link(target) => format!("{name} {target}"),
                Found::File(path) => {
                    let file = fs::metadata(path)?;
                    format!(
                        "{name} {:?}",
                        (file.dev(), file.ino(), file.len(), file.ctime(), file.ctime_nsec())
                    )
                }
            })
        };
        let statuses: Vec<_> = self.files.iter().map(status).try_collect()?;
        let dir = store.ensure(Shelf::Surveys, &Digest::of(&statuses).short(), "a folder's digest", |dir| {
            let pin = self.read(None)?;
            Ok(fs::write(dir.join(PIN), serde_json::to_vec(&pin).expect("a pin is plain data"))?)
        });
        // A read-only store cannot remember it.
        dir.map_or_else(|_| self.read(None), |dir| parse(&fs::read(dir.join(PIN))?))
    }

    pub fn copy(&self, mut extractor: Extractor, locked: Pin) -> Result<Inventory> {
        if self.read(Some(&mut extractor))? != locked {
            return Err(Error::new("the folder has changed since it was locked").hint("run `cuclang lock`"));
        }
        if let Some(links) = self.left_out() {
            report::warn(links);
        }
        extractor.finish()
    }

    fn read(&self, mut extractor: Option<&mut Extractor>) -> Result<Pin> {
        let (mut lines, mut total) = (Vec::new(), 0);
        for (name, found) in &self.files {
            let (line, size) = match found {
                Found::Link(target) => {
                    extractor
                        .iter_mut()
                        .try_for_each(|it| it.add(name.clone(), Kind::Link(target.clone())))?;
                    (format!("{name} -> {target}"), 0)
                }
                Found::File(path) => {
                    let file = fs::File::open(path)?;
                    let metadata = file.metadata()?;
                    let (mut bytes, executable) = (Hashing::new(file), metadata.mode() & 0o100 != 0);
                    if let Some(extractor) = &mut extractor {
                        extractor.add_file(name.clone(), &mut bytes, metadata.len(), executable)?;
                    }
                    let (digest, size, _) = bytes.drain()?;
                    (format!("{name} {digest} {executable}"), size)
                }
            };
            if !Path::new(&**name).starts_with(HOST_LIBRARIES) {
                lines.push(line);
                total += size;
            }
        }
        Ok(Pin { sha256: Digest::of(&lines), size: total })
    }
}

/// The folders that can hold a match, each with how deep to look. `/usr` is too large to walk whole.
fn places(keep: &Keep) -> Vec<(String, usize)> {
    let of_pattern = |pattern: &String| {
        let literal = pattern.split(['*', '{']).next().unwrap_or_default();
        let dir = literal.rsplit_once('/').map_or("", |(dir, _)| dir);
        let depth =
            if pattern.ends_with("/*") { usize::MAX } else { pattern[dir.len()..].matches('/').count() };
        let aliases =
            ALIASES.iter().filter_map(|(alias, plain)| Some(format!("{alias}{}", dir.strip_prefix(plain)?)));
        [dir.to_owned()].into_iter().chain(aliases).map(|dir| (dir, depth)).collect_vec()
    };
    let licences = [(String::new(), 1), (LLVM_LICENCE.into(), 0)];
    keep.include.iter().flat_map(of_pattern).chain(licences).unique().collect()
}

/// Each with whether it really lies in `root`. A folder that does not is listed as one file.
/// An absent folder, a broken link and a loop hold nothing.
fn files_below(root: &Path, dir: &str, depth: usize) -> impl Iterator<Item = io::Result<(PathBuf, bool)>> {
    let start = root.join(dir);
    let lies_in_root = move |path: &Path| path.canonicalize().is_ok_and(|real| real.starts_with(root));
    let starts_inside = lies_in_root(&start);
    // Only a link can lead out, and resolving every path would take most of a command's time.
    let is_inside =
        move |entry: &DirEntry| (starts_inside && !entry.path_is_symlink()) || lies_in_root(entry.path());
    let mut walk = WalkDir::new(start).max_depth(depth).follow_links(true).into_iter();
    let found = iter::from_fn(move || {
        Some(walk.next()?.map(|entry| {
            let is_inside = is_inside(&entry);
            let leads_out = entry.file_type().is_dir() && entry.depth() > 0 && !is_inside;
            if leads_out {
                walk.skip_current_dir();
            }
            (leads_out || entry.file_type().is_file()).then(|| (entry.into_path(), is_inside))
        }))
    });
    found.filter_map(|found| match found.map_err(io::Error::from) {
        Err(error) if error.kind() != io::ErrorKind::PermissionDenied => None,
        other => other.transpose(),
    })
}
