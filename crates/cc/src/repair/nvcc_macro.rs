//! `__NVCC__`, for the files that need it.
//!
//! Code that knows clang as a CUDA compiler takes the macro for leave to use nvcc's own extensions.
//! All other code takes it to mean CUDA. So a file that tests it and never mentions clang's
//! `__CUDA__` is read with the one in the place of the other.

use std::collections::{BTreeMap, BTreeSet};
use std::ffi::OsStr;
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};

use memchr::memmem;

use super::source::tokens;

const NVCCS: &str = "__NVCC__";
const CLANGS: &str = "__CUDA__";

/// The new text of each such file among these and all that they may include from `folders`.
pub fn copies(mut pending: Vec<PathBuf>, folders: &[&Path]) -> BTreeMap<PathBuf, Vec<u8>> {
    let (mut copies, mut seen, mut searched) = (BTreeMap::new(), BTreeSet::new(), BTreeSet::new());
    while let Some(path) = pending.pop() {
        let real = path.canonicalize().ok().filter(|real| real.is_file() && seen.insert(real.clone()));
        let Some((text, real)) = real.and_then(|real| Some((std::fs::read(&real).ok()?, real))) else {
            continue;
        };
        for (name, is_quoted) in includes(&text) {
            pending.extend(is_quoted.then(|| path.with_file_name("").join(name)));
            if searched.insert(name.to_owned()) {
                pending.extend(folders.iter().map(|folder| folder.join(name)).filter(|path| path.exists()));
            }
        }
        copies.extend(with_clangs_macro(&text).map(|text| (real, text)));
    }
    copies
}

/// It takes no notice of comments and conditions, since a file too many changes nothing.
fn includes(text: &[u8]) -> impl Iterator<Item = (&OsStr, bool)> {
    memchr::memchr_iter(b'#', text).filter_map(|at| {
        let rest = text[at + 1..].trim_ascii_start().strip_prefix(b"include")?.trim_ascii_start();
        let (&open, rest) = rest.split_first().filter(|(open, _)| b"\"<".contains(open))?;
        Some((OsStr::from_bytes(&rest[..memchr::memchr3(b'"', b'>', b'\n', rest)?]), open == b'"'))
    })
}

fn with_clangs_macro(text: &[u8]) -> Option<Vec<u8>> {
    memmem::find(text, NVCCS.as_bytes())?;
    let (mut copy, mut previous) = (text.to_vec(), "");
    for token in tokens(text) {
        match token.text {
            CLANGS => return None,
            NVCCS if matches!(previous, "define" | "undef") => return None,
            NVCCS => copy[token.span].copy_from_slice(CLANGS.as_bytes()),
            _ => {}
        }
        previous = token.text;
    }
    (copy != text).then_some(copy)
}

#[cfg(test)]
mod tests {
    use super::with_clangs_macro;

    #[test]
    fn uses_change_only_in_files_that_do_not_know_clang() {
        let text =
            "#ifdef NAME\nf(\"__NVCC__\");\n# elif A && \\\n NAME // __CUDA__\n#define VERSION NAME\n#endif";
        let [before, after] = ["__NVCC__", "__CUDA__"].map(|name| text.replace("NAME", name));
        assert_eq!(with_clangs_macro(before.as_bytes()), Some(after.into_bytes()));
        for other in ["#if __CUDA__\n#endif\n", "#undef __NVCC__\n"] {
            assert_eq!(with_clangs_macro(format!("{other}{before}").as_bytes()), None);
        }
    }
}
