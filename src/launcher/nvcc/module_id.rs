//! The name by which a relocatable object registers its device code.
//!
//! Clang derives it from the source's path as typed, and clang 23 from nothing at all, so two
//! objects of one program can have the same.

use std::fs;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::io::{Error, Result};
use std::path::Path;

const REGISTER: &[u8] = b"__cudaRegisterLinkedBinary__nv_";

/// Replaces it with one of the same length that follows from the whole object.
pub fn make_unique(object: &Path) -> Result<()> {
    if !object.is_file() {
        return Ok(());
    }
    let mut bytes = fs::read(object)?;
    let start = places(&bytes, REGISTER).next().map(|place| place + REGISTER.len());
    let start = start.ok_or_else(|| Error::other("this clang cannot make objects for nvlink"))?;
    let old: Vec<u8> = bytes[start..].iter().copied().take_while(u8::is_ascii_hexdigit).collect();
    let mut hasher = DefaultHasher::new();
    bytes.hash(&mut hasher);
    let new = format!("{:016x}", hasher.finish());
    for place in places(&bytes, &old).collect::<Vec<_>>() {
        bytes[place..][..old.len()].iter_mut().zip(new.bytes()).for_each(|(byte, digit)| *byte = digit);
    }
    fs::write(object, bytes)
}

fn places(bytes: &[u8], text: &[u8]) -> impl Iterator<Item = usize> {
    bytes.windows(text.len()).enumerate().filter_map(move |(place, window)| (window == text).then_some(place))
}
