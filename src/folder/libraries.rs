//! The shared libraries that a folder's programs load, found as the loader would find them.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use crate::elf::Elf;
use crate::error::{Error, Result};
use crate::platform::Platform;

/// Each by the name that it is loaded by.
pub fn loaded_by(root: &Path, mut pending: Vec<PathBuf>) -> Result<BTreeMap<String, PathBuf>> {
    let multiarch = format!("lib/{}-linux-gnu", Platform::HOST.processor());
    let usual = [root, "/usr/local".as_ref(), "/usr".as_ref(), "/".as_ref()];
    let usual = usual.map(|prefix| [&multiarch, "lib64", "lib"].map(|dir| prefix.join(dir)));
    let mut found = BTreeMap::new();
    while let Some(file) = pending.pop() {
        let Some(elf) = Elf::read(&file)? else { continue };
        let origin = fs_err::canonicalize(&file)?.with_file_name("").to_string_lossy().into_owned();
        let own = elf.folders.iter().map(|dir| dir.replace("${ORIGIN}", &origin).replace("$ORIGIN", &origin));
        let folders: Vec<_> = own.map(PathBuf::from).chain(usual.iter().flatten().cloned()).collect();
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
                Error::new(format!("{} needs {name:?}, which is not on this machine", file.display()))
                    .hint(format!("install it, or link it into {}", root.join("lib").display()))
            })?;
            pending.push(library.clone());
            found.insert(name, library);
        }
    }
    Ok(found)
}
