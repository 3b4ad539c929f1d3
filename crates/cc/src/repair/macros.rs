//! The macros without parameters, behind which libraries hide `__device__` and `__global__`.

use std::collections::{BTreeMap, BTreeSet};

use super::source::tokens;

#[derive(Default)]
pub struct Macros(BTreeMap<String, String>);

impl Macros {
    /// From what `-E -dM` prints.
    pub fn read(listing: &[u8]) -> Self {
        let listing = String::from_utf8_lossy(listing);
        let definitions = listing.lines().filter_map(|line| line.strip_prefix("#define ")?.split_once(' '));
        Self(definitions.map(|(name, text)| (name.into(), text.into())).collect())
    }

    /// These words, and all that they may expand to.
    pub fn closure<'a>(&'a self, mut waiting: Vec<&'a str>) -> BTreeSet<&'a str> {
        let mut words = BTreeSet::new();
        while let Some(word) = waiting.pop() {
            let text = self.0.get(word).filter(|_| !words.contains(word));
            waiting.extend(text.iter().flat_map(|text| tokens(text.as_bytes())).map(|token| token.text));
            words.insert(word);
        }
        words
    }
}
