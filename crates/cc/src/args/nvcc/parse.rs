//! Splits nvcc's command line into options, with their values, and files.

use std::ffi::{OsStr, OsString};
use std::os::unix::ffi::{OsStrExt, OsStringExt};
use std::path::Path;

use super::options::{Effect, JOINED, OPTIONS, Spec, Takes};
use crate::error::Result;
use crate::words::{self, DEEPEST_FILE, Text, Words};

pub enum Item {
    /// An option with one of its values, which is empty if it takes none.
    Option(&'static Spec, OsString),
    Unknown(OsString),
    File(OsString),
}

/// Options files are looked for from `dir`.
pub fn parse(words: Words, dir: &Path) -> Result<Vec<Item>> {
    parse_nested(words, dir, DEEPEST_FILE)
}

fn parse_nested(words: Words, dir: &Path, depth: usize) -> Result<Vec<Item>> {
    let mut items = Vec::new();
    let mut words = words.into_iter();
    while let Some(word) = words.find(|word| !word.is_empty()) {
        let Some((spec, joined)) = recognise(&word) else {
            let is_option = word.begins("-") && word != "-";
            items.push(if is_option { Item::Unknown(word) } else { Item::File(word) });
            continue;
        };
        let value = match (spec.takes, joined) {
            (Takes::Nothing, None) => OsString::new(),
            (Takes::Nothing, Some(_)) => fail!("--{} takes no value", spec.long),
            (_, Some(value)) => value.to_owned(),
            (_, None) => words.next().ok_or_else(|| error!("{} needs a value", word.display()))?,
        };
        for value in values(spec.takes, value)? {
            match spec.effect {
                Effect::Include => items.extend(options_file(&value, dir, depth)?),
                _ => items.push(Item::Option(spec, value)),
            }
        }
    }
    Ok(items)
}

fn options_file(file: &OsStr, dir: &Path, depth: usize) -> Result<Vec<Item>> {
    let unusable = |cause: String| error!("cannot use the options file {}: {cause}", file.display());
    let depth = depth.checked_sub(1).ok_or_else(|| unusable("it includes itself".into()))?;
    let text = std::fs::read(dir.join(file)).map_err(|error| unusable(error.to_string()))?;
    let text = text.strip_prefix("\u{feff}".as_bytes()).unwrap_or(&text);
    parse_nested(split(text, u8::is_ascii_whitespace, b"")?, dir, depth)
}

/// The option that a word names, and the value that the word holds, if any.
pub fn recognise(word: &OsStr) -> Option<(&'static Spec, Option<&OsStr>)> {
    let word = word.after("-")?;
    let (name, value) = word.halves(b'=').map_or((word, None), |(name, value)| (name, Some(value)));
    let named = match name.after("-") {
        Some(long) => OPTIONS.iter().find(|spec| long == spec.long),
        None => OPTIONS.iter().find(|spec| name == spec.short),
    };
    named.map(|spec| (spec, value)).or_else(|| {
        let (short, value) = JOINED.iter().find_map(|short| Some((short, word.after(short)?)))?;
        Some((OPTIONS.iter().find(|spec| spec.short == *short)?, Some(value)))
    })
}

fn values(takes: Takes, value: OsString) -> Result<Words> {
    Ok(match takes {
        Takes::Nothing | Takes::One | Takes::Another => vec![value],
        Takes::List => split(value.as_bytes(), is_comma, b"")?,
        Takes::Definitions => split(value.as_bytes(), is_comma, b"\"")?,
        Takes::Words => {
            let values = split(value.as_bytes(), is_comma, b"\"")?;
            values.iter().flat_map(|value| words::split(value.as_bytes())).collect()
        }
    })
}

fn is_comma(byte: &u8) -> bool {
    *byte == b','
}

/// Splits text as nvcc does: not inside double quotes, and not after a backslash. Those two
/// characters are dropped unless they are `kept`.
pub fn split(text: &[u8], is_separator: fn(&u8) -> bool, kept: &[u8]) -> Result<Words> {
    let (mut values, mut is_quoted, mut bytes) = (vec![Vec::new()], false, text.iter());
    while let Some(byte) = bytes.next() {
        let value = values.last_mut().expect("the list starts with one");
        match byte {
            b'"' | b'\\' => {
                is_quoted ^= *byte == b'"';
                value.extend(kept.iter().find(|it| *it == byte));
                value.extend((*byte == b'\\').then(|| bytes.next()).flatten());
            }
            _ if is_separator(byte) && !is_quoted => values.push(Vec::new()),
            _ => value.push(*byte),
        }
    }
    if is_quoted {
        fail!("a quote is not closed in {}", String::from_utf8_lossy(text).trim());
    }
    Ok(values.into_iter().filter(|value| !value.is_empty()).map(OsString::from_vec).collect())
}
