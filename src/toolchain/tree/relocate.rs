//! Replaces the folder that a package was built in with the one it is installed in.

use memchr::memmem;

use crate::base::error::{Error, Result};
use crate::store::archive::Placeholder;

/// What every Linux kernel reads of a `#!` line.
const LONGEST_SHEBANG: usize = 127;

pub fn relocate(bytes: &[u8], placeholder: &Placeholder, root: &[u8]) -> Result<Vec<u8>> {
    let built_in = placeholder.prefix.as_bytes();
    if built_in.is_empty() {
        return Err(Error::new("the package's placeholder is empty"));
    }
    if !placeholder.binary {
        let (shebang, body) = portable_shebang(bytes, built_in, root);
        return Ok([shebang, replace(body, built_in, root)].concat());
    }
    if root.len() > built_in.len() {
        return Err(Error::new(format!("the package has room for a path of {} bytes", built_in.len()))
            .hint("choose a shorter --prefix or CUCLANG_HOME"));
    }
    // Each C string keeps its place, and is padded at its end.
    let mut patched = bytes.to_vec();
    let mut done = 0;
    while let Some(found) = memmem::find(&bytes[done..], built_in) {
        let start = done + found;
        done = start + built_in.len();
        done += memchr::memchr(0, &bytes[done..]).unwrap_or(bytes.len() - done);
        let mut string = replace(&bytes[start..done], built_in, root);
        string.resize(done - start, 0);
        patched[start..done].copy_from_slice(&string);
    }
    Ok(patched)
}

fn replace(bytes: &[u8], from: &[u8], to: &[u8]) -> Vec<u8> {
    let mut replaced = Vec::with_capacity(bytes.len());
    let mut done = 0;
    for start in memmem::find_iter(bytes, from) {
        replaced.extend_from_slice(&bytes[done..start]);
        replaced.extend_from_slice(to);
        done = start + from.len();
    }
    replaced.extend_from_slice(&bytes[done..]);
    replaced
}

/// Splits off a `#!` line that the kernel could not read once it named `root`, and returns one
/// that finds Python beside the script, or another interpreter on `PATH`.
fn portable_shebang<'a>(script: &'a [u8], built_in: &[u8], root: &[u8]) -> (Vec<u8>, &'a [u8]) {
    let (line, body) = script.split_at(memchr::memchr(b'\n', script).unwrap_or(0));
    match line.strip_prefix([b"#!", built_in, b"/bin/"].concat().as_slice()) {
        Some(command)
            if root.contains(&b' ') || line.len() - built_in.len() + root.len() > LONGEST_SHEBANG =>
        {
            // A line that a shell runs, and that Python reads as a string.
            if let Some(python) = str::from_utf8(command).ok().filter(|command| command.starts_with("python"))
            {
                let start = format!(
                    "#!/bin/sh\n'''exec' \"$(dirname -- \"$(realpath -- \"$0\")\")\"/{python} \"$0\" \"$@\" #'''"
                );
                return (start.into_bytes(), body);
            }
            let split: &[u8] = if command.contains(&b' ') { b"-S " } else { b"" };
            ([b"#!/usr/bin/env ", split, command].concat(), body)
        }
        _ => (Vec::new(), script),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn relocated(bytes: &[u8], binary: bool, root: &str) -> Result<Vec<u8>> {
        relocate(bytes, &Placeholder { prefix: "/placeholder".into(), binary }, root.as_bytes())
    }

    #[test]
    fn binary_strings_keep_their_offsets() {
        let patched = relocated(b"a\0/placeholder/x:/placeholder/y\0b", true, "/opt/llvm").unwrap();
        assert_eq!(patched, b"a\0/opt/llvm/x:/opt/llvm/y\0\0\0\0\0\0\0b");
        assert!(relocated(b"/placeholder", true, "/a/longer/folder").is_err());
    }

    #[test]
    fn scripts_start_from_any_folder() {
        let script = b"#!/placeholder/bin/perl -w\n/placeholder/lib";
        assert_eq!(relocated(script, false, "/opt").unwrap(), b"#!/opt/bin/perl -w\n/opt/lib");
        assert_eq!(relocated(script, false, "/a b").unwrap(), b"#!/usr/bin/env -S perl -w\n/a b/lib");
    }
}
