//! As much of C++'s tokens as a repair needs.

use std::ops::Range;

use super::Macros;
use super::diagnostics::Remark;

/// The place in a file that an error or one of its notes points at.
pub struct Site<'a> {
    pub text: &'a [u8],
    pub tokens: Vec<Token<'a>>,
    /// The token at that place.
    pub at: usize,
    pub error: &'a str,
    /// The error or the note.
    pub remark: &'a str,
    pub macros: &'a Macros,
}

#[derive(Clone)]
pub struct Token<'a> {
    /// Empty if it is not UTF-8.
    pub text: &'a str,
    pub span: Range<usize>,
    pub is_in_directive: bool,
}

impl<'a> Site<'a> {
    pub fn new(text: &'a [u8], remark: &'a Remark, error: &'a str, macros: &'a Macros) -> Option<Self> {
        let offset = line(text, remark.line)?.start + remark.column.checked_sub(1)?;
        let tokens = tokens(text);
        let at = tokens.iter().position(|token| token.span.end > offset)?;
        Some(Self { text, tokens, at, error, remark: &remark.message, macros })
    }

    /// Empty past either end.
    pub fn word(&self, index: usize) -> &'a str {
        self.tokens.get(index).map_or("", |token| token.text)
    }

    /// The token so many before another.
    pub fn before(&self, index: usize, count: usize) -> &'a str {
        index.checked_sub(count).map_or("", |index| self.word(index))
    }

    pub fn spells(&self, index: usize, words: &[&str]) -> bool {
        words.iter().enumerate().all(|(offset, word)| self.word(index + offset) == *word)
    }

    pub fn span(&self, tokens: Range<usize>) -> Range<usize> {
        self.tokens[tokens.start].span.start..self.tokens[tokens.end - 1].span.end
    }

    pub fn insert_before(&self, index: usize, text: &str) -> (Range<usize>, String) {
        let start = self.tokens[index].span.start;
        (start..start, text.into())
    }

    /// The tokens from the `;` or brace before one to the `;` or brace after it, without those.
    pub fn statement(&self, index: usize) -> Range<usize> {
        let is_in_directive = self.tokens[index].is_in_directive;
        let ends =
            |token: &Token| matches!(token.text, ";" | "{" | "}") || token.is_in_directive != is_in_directive;
        let start = self.tokens[..index].iter().rposition(ends).map_or(0, |end| end + 1);
        start..self.tokens[index..].iter().position(ends).map_or(self.tokens.len(), |length| index + length)
    }

    /// The braces around the site, from the outermost. None if the arms of an `#if` unbalance them.
    pub fn blocks(&self) -> Vec<Range<usize>> {
        let (mut open, mut blocks, mut is_balanced) = (Vec::new(), Vec::new(), true);
        for (index, token) in self.tokens.iter().enumerate().filter(|(_, token)| !token.is_in_directive) {
            match token.text {
                "{" => open.push(index),
                "}" if open.is_empty() => is_balanced = false,
                "}" => {
                    blocks.extend(open.pop().map(|start| start..index + 1).filter(|it| it.contains(&self.at)))
                }
                _ => {}
            }
        }
        blocks.reverse();
        if is_balanced && open.is_empty() { blocks } else { Vec::new() }
    }

    /// The text between the nth pair of single quotes in the error.
    pub fn quoted(&self, nth: usize) -> Option<&'a str> {
        self.error.split('\'').nth(2 * nth + 1)
    }
}

/// Lines are counted from 1.
pub fn line(text: &[u8], number: usize) -> Option<Range<usize>> {
    let mut starts = [0].into_iter().chain(memchr::memchr_iter(b'\n', text).map(|end| end + 1));
    Some(starts.nth(number.checked_sub(1)?)?..starts.next().unwrap_or(text.len()))
}

/// Words, literals and single marks.
pub fn tokens(text: &[u8]) -> Vec<Token<'_>> {
    let (mut tokens, mut at, mut is_in_directive) = (Vec::new(), 0, false);
    let past = |from: usize, end: &[u8]| {
        memchr::memmem::find(&text[from..], end).map_or(text.len(), |it| from + it + end.len())
    };
    let is_in_word = |byte: &u8| byte.is_ascii_alphanumeric() || *byte == b'_' || !byte.is_ascii();
    while let Some(&byte) = text.get(at) {
        let start = at;
        let (is_token, end) = match &text[at..] {
            [b'/', b'/', ..] => (false, memchr::memchr(b'\n', &text[at..]).map_or(text.len(), |it| at + it)),
            [b'/', b'*', ..] => (false, past(at + 2, b"*/")),
            [b'\\', b'\n' | b'\r', ..] => (false, past(at, b"\n")),
            [b'R', b'"', rest @ ..] => {
                let mark = rest.split(|byte| *byte == b'(').next().unwrap_or_default();
                (true, past(at, &[b")", mark, b"\""].concat()))
            }
            [b'"' | b'\'', rest @ ..] => {
                let mut is_escaped = false;
                let ends = |&next: &u8| {
                    !std::mem::replace(&mut is_escaped, false) && {
                        is_escaped = next == b'\\';
                        next == byte || next == b'\n'
                    }
                };
                (
                    true,
                    rest.iter()
                        .position(ends)
                        .map_or(text.len(), |length| at + 1 + length + usize::from(rest[length] == byte)),
                )
            }
            rest if is_in_word(&byte) => {
                let is_in_number = |next: &u8| *next == b'\'' && byte.is_ascii_digit();
                (true, at + rest.iter().take_while(|next| is_in_word(next) || is_in_number(next)).count())
            }
            _ => (!byte.is_ascii_whitespace(), at + 1),
        };
        is_in_directive = (is_in_directive || byte == b'#') && byte != b'\n';
        at = end;
        if is_token {
            tokens.push(Token {
                text: str::from_utf8(&text[start..end]).unwrap_or_default(),
                span: start..end,
                is_in_directive,
            });
        }
    }
    tokens
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use crate::fuzz::{damaged, seeded};

    const SOURCE: &str = "#define A { \\\n \"}\\\"\" // }\nint a = 1'0 + '}'; /* { */ f(R\"x(\")x\");";

    #[test]
    fn comments_literals_and_directives_hide_their_braces() {
        let tokens = super::tokens(SOURCE.as_bytes());
        let code: Vec<_> =
            tokens.iter().filter(|token| !token.is_in_directive).map(|token| token.text).collect();
        assert_eq!(code, ["int", "a", "=", "1'0", "+", "'}'", ";", "f", "(", "R\"x(\")x\"", ")", ";"]);
    }

    proptest! {
        #![proptest_config(seeded())]

        #[test]
        fn tokens_follow_each_other(source in damaged(SOURCE)) {
            let tokens = super::tokens(source.as_bytes());
            prop_assert!(tokens.windows(2).all(|pair| pair[0].span.end <= pair[1].span.start));
        }
    }
}
