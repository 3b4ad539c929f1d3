//! Command lines, whose words are bytes in no particular encoding.

use std::ffi::{OsStr, OsString};
use std::os::unix::ffi::{OsStrExt, OsStringExt};

pub type Words = Vec<OsString>;

/// How far files of options may name other such files.
pub(crate) const DEEPEST_FILE: usize = 16;

/// A list of words, from strings and paths.
macro_rules! words {
    ($($word:expr),* $(,)?) => { vec![$(std::ffi::OsString::from(&$word)),*] };
}

/// One word, from its parts.
macro_rules! word {
    ($($part:expr),* $(,)?) => { std::ffi::OsString::from_iter([$(std::ffi::OsStr::new(&$part)),*]) };
}

pub(crate) trait Text {
    fn after(&self, start: &str) -> Option<&OsStr>;
    fn pieces(&self, separator: u8) -> impl Iterator<Item = &OsStr>;
    /// The parts on either side of the first separator.
    fn halves(&self, separator: u8) -> Option<(&OsStr, &OsStr)>;

    fn begins(&self, start: &str) -> bool {
        self.after(start).is_some()
    }
}

impl Text for OsStr {
    fn after(&self, start: &str) -> Option<&OsStr> {
        self.as_bytes().strip_prefix(start.as_bytes()).map(OsStr::from_bytes)
    }

    fn pieces(&self, separator: u8) -> impl Iterator<Item = &OsStr> {
        self.as_bytes().split(move |byte| *byte == separator).map(OsStr::from_bytes)
    }

    fn halves(&self, separator: u8) -> Option<(&OsStr, &OsStr)> {
        let (first, rest) = self.as_bytes().split_at(memchr::memchr(separator, self.as_bytes())?);
        Some((OsStr::from_bytes(first), OsStr::from_bytes(&rest[1..])))
    }
}

/// Splits text as clang does a response file: at blanks, with quotes and backslashes.
pub fn split(text: &[u8]) -> Words {
    lines(text.strip_prefix("\u{feff}".as_bytes()).unwrap_or(text)).flatten().collect()
}

/// The words of each line, where a line break in quotes belongs to its word.
pub(crate) fn lines(text: &[u8]) -> impl Iterator<Item = Words> {
    let mut rest = text;
    std::iter::from_fn(move || (!rest.is_empty()).then(|| take_line(&mut rest)))
}

/// Takes one line from the start of `text`.
pub(crate) fn take_line(text: &mut &[u8]) -> Words {
    let (mut words, mut word, mut quote) = (Words::new(), None::<Vec<u8>>, None);
    let mut bytes = text.iter();
    while let Some(&byte) = bytes.next() {
        match (byte, quote) {
            (b'\\', _) => word.get_or_insert_default().extend(bytes.next()),
            (b'"' | b'\'', None) => (quote, _) = (Some(byte), word.get_or_insert_default()),
            (_, Some(open)) if byte == open => quote = None,
            (b'\n', None) => break,
            (_, None) if byte.is_ascii_whitespace() => words.extend(word.take().map(OsString::from_vec)),
            _ => word.get_or_insert_default().push(byte),
        }
    }
    *text = bytes.as_slice();
    words.extend(word.map(OsString::from_vec));
    words
}

/// A line from which a shell, or `split`, gets the words back.
pub fn join(words: impl IntoIterator<Item: AsRef<OsStr>>) -> OsString {
    let is_plain = |byte: &u8| byte.is_ascii_alphanumeric() || b"+,-./:=_".contains(byte);
    let written = words.into_iter().map(|word| match word.as_ref() {
        word if !word.is_empty() && word.as_bytes().iter().all(is_plain) => word.to_owned(),
        word => quoted(word),
    });
    written.collect::<Words>().join(OsStr::new(" "))
}

pub(crate) fn quoted(word: &OsStr) -> OsString {
    let escaped = |&byte: &u8| b"\"$\\`".contains(&byte).then_some(b'\\').into_iter().chain([byte]);
    word!["\"", OsString::from_vec(word.as_bytes().iter().flat_map(escaped).collect()), "\""]
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::fuzz::seeded;

    #[test]
    fn splits_response_files() {
        assert_eq!(split("\u{feff}-D'a b'\r\n\"c d\".cu e\\ f".as_bytes()), ["-Da b", "c d.cu", "e f"]);
    }

    proptest! {
        #![proptest_config(seeded())]

        #[test]
        fn joined_words_stay_text(words in prop::collection::vec(prop::collection::vec(1..=255u8, 0..12), 0..6)) {
            let typed: Words = words.iter().cloned().map(OsString::from_vec).collect();
            let line = join(&typed);
            prop_assert_eq!(split(line.as_bytes()), typed);
            prop_assert_eq!(shlex::bytes::split(line.as_bytes()), Some(words));
        }
    }
}
