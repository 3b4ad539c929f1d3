//! The shared libraries that a folder's programs load: where each says, or in the usual folders.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use crate::base::elf::Elf;
use crate::base::error::{Error, Result};
use crate::base::platform::Platform;

/// Each by the name that it is loaded by.
pub fn loaded_by(root: &Path, mut pending: Vec<PathBuf>) -> Result<BTreeMap<String, PathBuf>> {
    let usual: Vec<_> = folders_under(root).into_iter().chain(system_folders()).collect();
    let mut found = BTreeMap::new();
    while let Some(file) = pending.pop() {
        let Some(elf) = Elf::read(&file)? else { continue };
        let origin = fs_err::canonicalize(&file)?.with_file_name("").to_string_lossy().into_owned();
        let own = elf.folders.iter().map(|dir| dir.replace("${ORIGIN}", &origin).replace("$ORIGIN", &origin));
        let folders: Vec<_> = own.map(PathBuf::from).chain(usual.iter().cloned()).collect();
        for name in elf.libraries {
            if found.contains_key(&name) {
                continue;
            }
            let suits = |path: &PathBuf| {
                path.is_file()
                    && Elf::read(path)
                        .is_ok_and(|library| library.is_some_and(|it| it.platform == elf.platform))
            };
            let library = folders.iter().map(|dir| dir.join(&name)).find(suits).ok_or_else(|| {
                Error::new(format!(
                    "{} needs {name:?}, which is in none of the usual folders",
                    file.display()
                ))
                .hint(format!("install it, or link it into {}", root.join("lib").display()))
            })?;
            pending.push(library.clone());
            found.insert(name, library);
        }
    }
    Ok(found)
}

/// Whether a library is this machine's. A distribution keeps LLVM's own in the same folders.
pub fn is_hosts(name: &str, library: &Path) -> bool {
    static REAL_FOLDERS: LazyLock<Vec<PathBuf>> =
        LazyLock::new(|| system_folders().flat_map(|dir| dir.canonicalize()).collect());
    !["libLLVM", "libclang"].iter().any(|start| name.starts_with(start))
        && library.with_file_name("").canonicalize().is_ok_and(|dir| REAL_FOLDERS.contains(&dir))
}

fn system_folders() -> impl Iterator<Item = PathBuf> {
    ["/usr/local", "/usr", "/"].into_iter().flat_map(|prefix| folders_under(prefix.as_ref()))
}

fn folders_under(prefix: &Path) -> [PathBuf; 3] {
    [&format!("lib/{}-linux-gnu", Platform::HOST.processor()), "lib64", "lib"].map(|dir| prefix.join(dir))
}
