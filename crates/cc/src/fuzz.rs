//! What the property tests share. `PROPTEST_CASES` makes a run longer.

use proptest::prelude::*;
use proptest::sample::{Index, select};
use proptest::test_runner::RngSeed;

#[rustfmt::skip]
const TOKENS: &[&str] = &[
    "", " ", "\n", "\r\n", "\0", "\"", "'", "\\", ",", ";", ":", "=", ".", "..", "/", "-", "*", "$", "#", "@", "%",
    "[", "]", "{", "}", "<", ">", "(", ")", "é", "\u{feff}", "0", "-1", "4294967295", "18446744073709551615",
];

pub fn seeded() -> ProptestConfig {
    ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() }
}

/// `sample`, with up to three stretches replaced by a telling token or another stretch.
pub fn damaged(sample: impl Into<String>) -> impl Strategy<Value = String> {
    let sample: Vec<char> = sample.into().chars().collect();
    let filling = prop_oneof![select(TOKENS).prop_map(Ok), (any::<Index>(), 0..24usize).prop_map(Err)];
    prop::collection::vec((any::<Index>(), 0..6usize, filling), 1..4).prop_map(move |edits| {
        let mut text = sample.clone();
        for (at, cut, filling) in edits {
            let at = at.index(text.len() + 1);
            let filling: Vec<char> = match filling {
                Ok(token) => token.chars().collect(),
                Err((from, length)) => {
                    sample[from.index(sample.len())..].iter().take(length).copied().collect()
                }
            };
            text.splice(at..text.len().min(at + cut), filling);
        }
        text.into_iter().collect()
    })
}
