//! Splits nvcc's command line into options, with their values, and files.

use std::fs;
use std::io::{Error, Result};
use std::path::Path;

use super::super::words::{self, DEEPEST_FILE};
use super::options::{JOINED, OPTIONS, OPTIONS_FILE, SHORTHANDS, Spec, Takes};

pub enum Item {
    /// An option with one of its values, which is empty if it takes none.
    Option(&'static Spec, String),
    Unknown(String),
    File(String),
}

/// Options files are looked for from `dir`.
pub fn parse(words: &[String], dir: &Path) -> Result<Vec<Item>> {
    parse_nested(words, dir, DEEPEST_FILE)
}

fn parse_nested(words: &[String], dir: &Path, depth: usize) -> Result<Vec<Item>> {
    let mut items = Vec::new();
    let mut words = words.iter().filter(|word| !word.is_empty());
    while let Some(word) = words.next() {
        let Some((spec, joined)) = recognise(word) else {
            let is_option = word.starts_with('-') && word != "-";
            items.push(if is_option { Item::Unknown(word.clone()) } else { Item::File(word.clone()) });
            continue;
        };
        let value = match (spec.takes, joined) {
            (Takes::Nothing, None) => "",
            (Takes::Nothing, Some(_)) => return Err(Error::other(format!("--{} takes no value", spec.long))),
            (_, Some(value)) => value,
            (_, None) => words.next().ok_or_else(|| Error::other(format!("{word} needs a value")))?,
        };
        if let Some((_, meaning)) = SHORTHANDS.iter().find(|(short, _)| *short == spec.short) {
            items.extend(parse(&meaning.iter().map(|word| word.to_string()).collect::<Vec<_>>(), dir)?);
            continue;
        }
        for value in values(spec.takes, value) {
            if spec.short == OPTIONS_FILE {
                items.extend(options_file(&value, dir, depth)?);
            } else {
                items.push(Item::Option(spec, value));
            }
        }
    }
    Ok(items)
}

fn options_file(file: &str, dir: &Path, depth: usize) -> Result<Vec<Item>> {
    let unusable = |cause: String| Error::other(format!("cannot use the options file {file}: {cause}"));
    let depth = depth.checked_sub(1).ok_or_else(|| unusable("it includes itself".into()))?;
    let text = fs::read_to_string(dir.join(file)).map_err(|error| unusable(error.to_string()))?;
    parse_nested(&words::split(&text), dir, depth)
}

/// The option that a word names, and the value that the word holds, if any.
pub fn recognise(word: &str) -> Option<(&'static Spec, Option<&str>)> {
    let (name, value) = word.split_once('=').map_or((word, None), |(name, value)| (name, Some(value)));
    let name = name.strip_prefix('-')?;
    let named = OPTIONS.iter().find(|spec| match name.strip_prefix('-') {
        Some(long) => long == spec.long,
        None => name == spec.short,
    });
    named.map(|spec| (spec, value)).or_else(|| {
        let short = JOINED.iter().find(|short| name.starts_with(**short))?;
        let spec = OPTIONS.iter().find(|spec| spec.short == *short)?;
        Some((spec, Some(&word[1 + short.len()..])))
    })
}

fn values(takes: Takes, value: &str) -> Vec<String> {
    match takes {
        Takes::Nothing | Takes::One => vec![value.to_owned()],
        Takes::List => list(value),
        Takes::Words => list(value).iter().flat_map(|value| words::split(value)).collect(),
    }
}

/// Splits at commas, but for those inside double quotes or after a backslash.
fn list(text: &str) -> Vec<String> {
    let mut values = vec![String::new()];
    let mut quoted = false;
    let mut characters = text.chars().peekable();
    while let Some(character) = characters.next() {
        let value = values.last_mut().expect("the list starts with one");
        match character {
            '\\' if characters.peek() == Some(&',') => value.extend(characters.next()),
            ',' if !quoted => values.push(String::new()),
            _ => {
                quoted ^= character == '"';
                value.push(character);
            }
        }
    }
    values.retain(|value| !value.is_empty());
    values
}
