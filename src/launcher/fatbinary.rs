//! Gives `fatbinary` its images in the form that current releases accept.

use std::ffi::OsString;
use std::io;
use std::os::unix::process::CommandExt;
use std::path::Path;

use super::{REAL_FATBINARY, loader};

pub fn exec(root: &Path, arguments: Vec<OsString>) -> io::Error {
    let translate = |word: OsString| word.to_str().and_then(image).map_or(word, OsString::from);
    loader::command(root, &root.join(REAL_FATBINARY), "fatbinary".as_ref())
        .args(arguments.into_iter().map(translate))
        .exec()
}

/// Clang writes `--image`; CMake writes `-im`.
fn image(option: &str) -> Option<String> {
    let rest = ["--image=profile=", "-im=profile="].iter().find_map(|start| option.strip_prefix(start))?;
    let (profile, rest) = rest.split_once('_')?;
    let kind = if profile == "sm" { "elf" } else { "ptx" };
    Some(format!("--image3=kind={kind},sm={rest}"))
}
