//! Command lines as text.

/// How far files of options may name other such files.
pub const DEEPEST_FILE: usize = 16;

/// Splits text as clang does a response file: at blanks, with quotes and backslashes.
pub fn split(text: &str) -> Vec<String> {
    let mut words = vec![String::new()];
    let mut quote = None;
    let mut characters = text.trim_start_matches('\u{feff}').chars();
    while let Some(character) = characters.next() {
        let word = words.last_mut().expect("the list starts with one");
        match (character, quote) {
            ('\\', _) => word.extend(characters.next()),
            ('"' | '\'', None) => quote = Some(character),
            (_, Some(open)) if character == open => quote = None,
            (_, None) if character.is_ascii_whitespace() => words.push(String::new()),
            _ => word.push(character),
        }
    }
    words.retain(|word| !word.is_empty());
    words
}

/// A line from which a shell, or `split`, gets the words back.
pub fn join(words: impl IntoIterator<Item: AsRef<str>>) -> String {
    let quote = |word: &str| {
        if word.chars().all(|c| c.is_ascii_alphanumeric() || "+,-./:=_".contains(c)) {
            return word.to_owned();
        }
        let escaped = |c| "\"$\\`".contains(c).then_some('\\').into_iter().chain([c]);
        format!("\"{}\"", word.chars().flat_map(escaped).collect::<String>())
    };
    words.into_iter().map(|word| quote(word.as_ref())).collect::<Vec<_>>().join(" ")
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::base::fuzz::seeded;

    #[test]
    fn splits_response_files() {
        assert_eq!(split("\u{feff}-D'a b'\r\n\"c d\".cu e\\ f"), ["-Da b", "c d.cu", "e f"]);
    }

    proptest! {
        #![proptest_config(seeded())]

        #[test]
        fn joined_words_stay_text(words in prop::collection::vec("[ -~é\n]{1,12}", 0..6)) {
            prop_assert_eq!(&split(&join(&words)), &words);
            prop_assert_eq!(shlex::split(&join(&words)), Some(words));
        }
    }
}
