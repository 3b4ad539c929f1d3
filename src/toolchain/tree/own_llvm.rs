//! Lays out an LLVM that is not the channel's, with exactly the libraries that its programs load.

use std::collections::BTreeMap;

use super::{Content, MOST_LINKS, Plan, Tree};
use crate::base::error::{Error, Result};
use crate::base::version::Version;
use crate::spec::lock::WHOLE_LLVM;
use crate::spec::manifest::Origin;
use crate::store::folder::version;
use cuclang_cc::toolchain::REAL_CLANG;
use cuclang_cc::toolchain::loader::HOST_LIBRARIES;

const HOST_LIBRARIES_NOTE: &str =
    "While this folder exists, LLVM's programs load libraries from it and from its parent.\n";

pub type Files = BTreeMap<String, Content>;

/// The channel's packages must be in the tree already.
pub fn add(tree: &mut Tree, plan: &Plan, files: &Files) -> Result<()> {
    let (llvm, platform) = (&plan.locked.llvm, plan.locked.platform);
    let clang = follow(files, "bin/clang")
        .ok_or_else(|| Error::bad_request("this LLVM's bin/clang is a broken link"))?;
    let compilers = ["bin/clang".into(), "bin/clang++".into(), format!("bin/clang-{}", llvm.major())];
    // Clang looks for its run-time libraries under the name of the target.
    let runtimes =
        (format!("/{}-unknown-linux-gnu/", platform.processor()), format!("/{}/", platform.triple()));
    let mut pending = vec![(REAL_CLANG.to_owned(), clang)];
    for (path, content) in files.iter().filter(|(path, _)| !compilers.contains(path)) {
        if path.starts_with("bin/") {
            pending.push((path.clone(), content));
        } else if path.starts_with("lib/clang/") || path.starts_with("share/") {
            tree.add(&path.replace(&runtimes.0, &runtimes.1), WHOLE_LLVM, content.clone())?;
        }
    }
    let mut look_beside_themselves = true;
    while let Some((path, content)) = pending.pop() {
        if tree.contains(&path) {
            continue;
        }
        tree.add(&path, WHOLE_LLVM, content.clone())?;
        let Some(elf) = content.elf()? else { continue };
        if elf.platform != Some(platform) {
            return Err(Error::bad_request(format!("this LLVM's {path} is not for {platform}"))
                .hint("change host.platforms"));
        }
        tree.glibc = tree.glibc.take().max(elf.glibc);
        look_beside_themselves &=
            elf.libraries.is_empty() || elf.folders.first().is_some_and(|dir| dir.starts_with("$ORIGIN"));
        for name in elf.libraries {
            pending.extend(supply(tree, files, &path, &name)?);
        }
    }
    if matches!(plan.request.llvm_origin, Origin::Url { .. } | Origin::Folder { .. }) {
        check_version(tree, llvm)?;
    }
    if !look_beside_themselves || tree.is_folder(HOST_LIBRARIES) {
        tree.add_own(&format!("{HOST_LIBRARIES}/README"), Content::text(HOST_LIBRARIES_NOTE))?;
        tree.put_driver_before_programs(platform, |origin| origin == WHOLE_LLVM)?;
    }
    Ok(())
}

/// Where the channel has a library too, its build serves, since that needs an older glibc.
fn supply<'a>(
    tree: &Tree,
    files: &'a Files,
    user: &str,
    name: &str,
) -> Result<Option<(String, &'a Content)>> {
    if tree.contains(&format!("lib/{name}")) {
        return Ok(None);
    }
    let mut places = ["lib", HOST_LIBRARIES].into_iter().map(|dir| format!("{dir}/{name}"));
    places.find_map(|path| follow(files, &path).map(|content| (path, content))).map(Some).ok_or_else(|| {
        Error::bad_request(format!("this LLVM's {user} loads {name:?}, which the toolchain lacks"))
            .hint("add the package that has it to [packages], or put it in the archive's lib folder")
    })
}

fn follow<'a>(files: &'a Files, path: &str) -> Option<&'a Content> {
    let dir = path.rsplit_once('/')?.0;
    let next = |content: &&Content| match content {
        Content::Link(target) => files.get(&format!("{dir}/{target}")),
        _ => None,
    };
    std::iter::successors(files.get(path), next)
        .take(MOST_LINKS)
        .find(|content| !matches!(content, Content::Link(_)))
}

/// The folder of its headers has told only the major version, and may be left over from another LLVM.
fn check_version(tree: &Tree, stated: &Version) -> Result<()> {
    let holders =
        tree.files.iter().filter(|(path, _)| &***path == REAL_CLANG || path.starts_with("lib/libclang"));
    for (_, file) in holders {
        match version::of_clang(&file.content.bytes()?) {
            Some(found) if stated.admits(&found) => return Ok(()),
            Some(found) => {
                return Err(Error::bad_request(format!("this LLVM's clang is {found}, not {stated}"))
                    .hint(format!("set llvm.version = \"{}\"", found.major())));
            }
            None => {}
        }
    }
    match stated.precision() {
        ..3 => Ok(()),
        _ => Err(Error::bad_request(format!("this LLVM's files do not show that it is {stated}"))
            .hint("give only the first number in llvm.version")),
    }
}
