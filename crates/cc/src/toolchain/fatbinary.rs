//! Gives `fatbinary` its images in the form that current releases accept.

use std::ffi::{OsStr, OsString};
use std::io;
use std::os::unix::process::CommandExt;
use std::path::Path;

use super::{REAL_FATBINARY, loader};
use crate::words::Text;

pub fn exec(root: &Path, arguments: Vec<OsString>) -> io::Error {
    let translate = |word: OsString| image(&word).unwrap_or(word);
    loader::tool(root, &root.join(REAL_FATBINARY), "fatbinary".as_ref())
        .command()
        .args(arguments.into_iter().map(translate))
        .exec()
}

/// Clang writes `--image`; CMake writes `-im`.
fn image(option: &OsStr) -> Option<OsString> {
    let rest = ["--image=profile=", "-im=profile="].iter().find_map(|start| option.after(start))?;
    let (profile, rest) = rest.halves(b'_')?;
    Some(word!["--image3=kind=", if profile == "sm" { "elf" } else { "ptx" }, ",sm=", rest])
}
