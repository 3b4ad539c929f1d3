//! Lays out an LLVM that is not the channel's, with exactly the libraries that its programs load.

use std::collections::BTreeMap;

use itertools::Itertools;
use memchr::memmem;

use super::{Content, MOST_LINKS, Plan, Tree};
use crate::error::{Error, Result};
use crate::launcher::{HOST_LIBRARIES, REAL_CLANG};
use crate::lock::WHOLE_LLVM;
use crate::manifest::Origin;
use crate::platform::Platform;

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
        let name = path.rsplit('/').next().unwrap_or(path);
        if path.starts_with("bin/") {
            pending.push((path.clone(), content));
        } else if name.starts_with("libomp.so") && plan.request.has_tool("openmp") {
            pending.push((format!("lib/{name}"), content));
        } else if path.starts_with("lib/clang/") || path.starts_with("share/") {
            tree.add(&path.replace(&runtimes.0, &runtimes.1), WHOLE_LLVM, content.clone())?;
        }
    }
    while let Some((path, content)) = pending.pop() {
        if !tree.contains(&path) {
            tree.add(&path, WHOLE_LLVM, content.clone())?;
            for name in libraries(tree, platform, &path, content)? {
                pending.extend(supply(tree, files, &path, &name)?);
            }
        }
    }
    if tree.is_folder(HOST_LIBRARIES) {
        tree.put_launcher_before_programs(platform, |origin| origin == WHOLE_LLVM)?;
    }
    match plan.request.llvm_origin {
        Origin::Url { .. } | Origin::Folder { .. } if llvm.precision() == 3 => {
            check_version(tree, &llvm.to_string())
        }
        _ => Ok(()),
    }
}

/// The names of the libraries that a file loads. The tree notes the glibc that it needs.
fn libraries(tree: &mut Tree, platform: Platform, path: &str, content: &Content) -> Result<Vec<String>> {
    let Some(elf) = content.elf()? else { return Ok(Vec::new()) };
    if elf.platform != Some(platform) {
        return Err(Error::bad_request(format!("this LLVM's {path} is not for {platform}"))
            .hint("change host.platforms"));
    }
    tree.glibc = tree.glibc.take().max(elf.glibc);
    Ok(elf.libraries)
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

/// The folder of its headers has told only the major version.
fn check_version(tree: &Tree, version: &str) -> Result<()> {
    let holders =
        tree.files.iter().filter(|(path, _)| &***path == REAL_CLANG || path.starts_with("lib/libclang"));
    let says_so = holders
        .map(|(_, file)| file.content.bytes())
        .map_ok(|bytes| memmem::find(&bytes, version.as_bytes()).is_some());
    if { says_so }.fold_ok(false, |any, found| any || found)? {
        return Ok(());
    }
    Err(Error::bad_request(format!("this LLVM is not {version}"))
        .hint("correct llvm.version, or give only its first number"))
}
