//! The tokens of LLVM's textual IR.

use std::ops::Range;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Kind {
    /// `@name`
    Global,
    /// `%name`, of a value or a type.
    Local,
    /// `$name`
    Comdat,
    /// `!name`
    Metadata,
    /// `#0`
    Attributes,
    /// `"text"` or `c"text"`
    Text,
    /// A keyword, a number or a label.
    Word,
    Mark,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Token<'a> {
    pub kind: Kind,
    pub text: &'a str,
    pub at: usize,
}

impl<'a> Token<'a> {
    pub fn span(&self) -> Range<usize> {
        self.at..self.at + self.text.len()
    }

    /// A name or a string without its sign and its quotes. Escapes stay as they are.
    pub fn bare(&self) -> &'a str {
        let unsigned = if self.text.starts_with('"') { self.text } else { &self.text[1..] };
        unsigned.trim_matches('"')
    }
}

impl PartialEq<&str> for Token<'_> {
    fn eq(&self, text: &&str) -> bool {
        self.text == *text
    }
}

pub fn tokens(text: &str) -> impl Iterator<Item = Token<'_>> + Clone {
    let (bytes, mut at) = (text.as_bytes(), 0);
    let is_in_name = |byte: &u8| byte.is_ascii_alphanumeric() || b"$._-+".contains(byte) || !byte.is_ascii();
    let until = move |from: usize, byte: u8| {
        memchr::memchr(byte, &bytes[from..]).map_or(bytes.len(), |it| from + it + 1)
    };
    // A quote inside a string is written \22.
    let end_of_name = move |from: usize| match bytes.get(from) {
        Some(b'"') => until(from + 1, b'"'),
        _ => from + bytes[from..].iter().take_while(|byte| is_in_name(byte)).count(),
    };
    std::iter::from_fn(move || {
        loop {
            let (kind, end) = match bytes.get(at)? {
                b';' => (None, until(at, b'\n')),
                byte if byte.is_ascii_whitespace() => (None, at + 1),
                b'@' => (Some(Kind::Global), end_of_name(at + 1)),
                b'%' => (Some(Kind::Local), end_of_name(at + 1)),
                b'$' => (Some(Kind::Comdat), end_of_name(at + 1)),
                b'!' => (Some(Kind::Metadata), end_of_name(at + 1)),
                b'#' => (Some(Kind::Attributes), end_of_name(at + 1)),
                b'"' => (Some(Kind::Text), end_of_name(at)),
                b'c' if bytes.get(at + 1) == Some(&b'"') => (Some(Kind::Text), end_of_name(at + 1)),
                byte if is_in_name(byte) => (Some(Kind::Word), end_of_name(at)),
                _ => (Some(Kind::Mark), at + 1),
            };
            let start = std::mem::replace(&mut at, end);
            if let Some(kind) = kind {
                return Some(Token { kind, text: &text[start..end], at: start });
            }
        }
    })
}

pub fn lex(text: &str) -> Vec<Token<'_>> {
    tokens(text).collect()
}

/// The items between the bracket that `tokens` begins with and its partner, and what follows that.
pub fn list<'t, 'a>(tokens: &'t [Token<'a>]) -> Option<(Vec<&'t [Token<'a>]>, &'t [Token<'a>])> {
    let (mut items, mut depth, mut start) = (Vec::new(), 0, 1);
    for (place, token) in tokens.iter().enumerate().filter(|(_, token)| token.kind == Kind::Mark) {
        match token.text {
            "(" | "[" | "{" | "<" => depth += 1,
            ")" | "]" | "}" | ">" => depth -= 1,
            _ => {}
        }
        if depth <= 0 || (depth == 1 && token.text == ",") {
            items.extend(tokens.get(start..place).filter(|item| !item.is_empty()));
            start = place + 1;
        }
        if depth <= 0 {
            return Some((items, &tokens[start..]));
        }
    }
    None
}

/// The text with these stretches, which are in order and apart, replaced.
pub fn splice(text: &str, edits: impl IntoIterator<Item = (Range<usize>, String)>) -> String {
    let (mut spliced, mut copied) = (String::with_capacity(text.len()), 0);
    for (span, replacement) in edits {
        spliced.extend([&text[copied..span.start], &replacement]);
        copied = span.end;
    }
    spliced + &text[copied..]
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn quotes_and_comments_hide_everything() {
        let texts: Vec<_> =
            tokens("@\"a; %b\" = c\"x\\22, ;\", !dbg !7 ; %c\n#1 -1.5e+3").map(|it| it.text).collect();
        assert_eq!(texts, ["@\"a; %b\"", "=", "c\"x\\22, ;\"", ",", "!dbg", "!7", "#1", "-1.5e+3"]);
    }
}
