//! The directives that a source begins with.

use memchr::memmem;

/// Those that do the same wherever they stand.
const DIRECTIVES: [&str; 10] =
    ["include", "define", "undef", "if", "ifdef", "ifndef", "elif", "else", "endif", "elifdef"];

/// The forced header has these already, or they take next to no time. Each is also light as `<cname>`.
#[rustfmt::skip]
const LIGHT_HEADERS: [&str; 14] = [
    "assert", "cuda", "cuda_runtime", "cuda_runtime_api", "float", "limits", "math", "stddef", "stdint", "stdio", "stdlib", "string",
    "time", "unistd",
];

#[derive(Default)]
pub struct Preamble<'a> {
    /// Each with the line that it begins in.
    directives: Vec<(usize, &'a [u8])>,
    /// The places where a precompiled header may end, from the one before all directives.
    pub ends: Vec<End>,
}

#[derive(Clone, Copy, Default, Debug, PartialEq)]
pub struct End {
    pub directives: usize,
    pub bytes: usize,
}

impl<'a> Preamble<'a> {
    pub fn of(source: &'a [u8]) -> Self {
        let mut preamble = Self { ends: vec![End::default()], ..Self::default() };
        let (mut rest, mut depth, mut has_included) =
            (source.strip_prefix(b"\xef\xbb\xbf").unwrap_or(source), 0u32, false);
        while let Some((name, directive, after)) = next_directive(rest) {
            match name {
                "if" | "ifdef" | "ifndef" => depth += 1,
                "endif" if depth == 0 => break,
                "endif" => depth -= 1,
                _ => has_included |= name == "include",
            }
            let bytes = source.len() - after.len();
            let line = 1 + memchr::memchr_iter(b'\n', &source[..bytes - directive.len()]).count();
            preamble.directives.push((line, without_comment(directive)));
            if depth == 0 && std::mem::take(&mut has_included) {
                preamble.ends.push(End { directives: preamble.directives.len(), bytes });
            }
            rest = after;
        }
        preamble
    }

    /// It has no comments between the directives, so that files which begin alike have the same.
    pub fn text(&self, end: End) -> Vec<u8> {
        self.directives[..end.directives]
            .iter()
            .flat_map(|(_, text)| [*text, b"\n"])
            .collect::<Vec<_>>()
            .concat()
    }

    /// Whether a precompiled header that ends here is no better than the one before it.
    pub fn adds_little(&self, end: End) -> bool {
        let name = self.directives[..end.directives].last().and_then(|(_, text)| {
            let name = text.strip_prefix(b"#include <")?.strip_suffix(b">")?;
            name.strip_suffix(b".h").or(name.strip_prefix(b"c"))
        });
        LIGHT_HEADERS.iter().any(|light| name == Some(light.as_bytes()))
    }

    /// The source's line for a line of that text.
    pub fn source_line(&self, mut line: usize) -> Option<usize> {
        self.directives.iter().find_map(|(first, text)| {
            let count = 1 + memchr::memchr_iter(b'\n', text).count();
            let found = (line <= count).then(|| first + line - 1);
            line = line.saturating_sub(count);
            found
        })
    }
}

/// Its name, its text up to the end of its last line, and what follows.
fn next_directive(mut text: &[u8]) -> Option<(&str, &[u8], &[u8])> {
    loop {
        text = text.trim_ascii_start();
        text = match text {
            [b'/', b'/', ..] => logical_line(text).filter(|(line, _)| !line.contains(&b'\\'))?.1,
            [b'/', b'*', rest @ ..] => {
                let (comment, after) = rest.split_at(memmem::find(rest, b"*/")?);
                // Clang warns of it, and would not if it never read the comment.
                memmem::find(comment, b"/*").is_none().then_some(&after[2..])?
            }
            [b'#', rest @ ..] => {
                let name = rest
                    .trim_ascii_start()
                    .split(|byte| !byte.is_ascii_alphanumeric() && *byte != b'_')
                    .next()?;
                let name = DIRECTIVES.into_iter().find(|known| known.as_bytes() == name)?;
                let (line, after) = logical_line(text)?;
                let has = |part: &str| memmem::find(line, part.as_bytes()).is_some();
                let is_unclosed = memmem::rfind(line, b"/*") > memmem::rfind(line, b"*/");
                let knows_place =
                    name != "define" && ["__LINE__", "__FILE", "__INCLUDE_LEVEL__"].into_iter().any(has);
                return (!is_unclosed && !knows_place && !has("R\"")).then_some((name, line, after));
            }
            _ => return None,
        };
    }
}

fn logical_line(text: &[u8]) -> Option<(&[u8], &[u8])> {
    let goes_on = |end: usize| {
        text[..end]
            .rsplit(|byte| *byte == b'\n')
            .next()
            .is_some_and(|line| line.trim_ascii_end().ends_with(b"\\"))
    };
    Some(text.split_at(memchr::memchr_iter(b'\n', text).find(|&end| !goes_on(end))? + 1))
}

/// Only where there is no doubt that the slashes begin one.
fn without_comment(directive: &[u8]) -> &[u8] {
    let header = directive.strip_prefix(b"#include").and_then(|rest| {
        let name = rest.trim_ascii_start();
        let close = if name.starts_with(b"<") { b'>' } else { name.starts_with(b"\"").then_some(b'"')? };
        let after = &name[memchr::memchr(close, &name[1..])? + 2..];
        after.trim_ascii_start().starts_with(b"//").then(|| &directive[..directive.len() - after.len()])
    });
    header.unwrap_or(directive).trim_ascii_end()
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::fuzz::{damaged, seeded};

    const SOURCE: &str = "// a\n/* b\n*/ #include <a> // c\r\n\n#define B \\\n 1\n#if B\n#include \"b\"\n#endif\n#define C\nint x;\n#include <c>\n";

    #[test]
    fn it_may_end_after_an_include_outside_any_condition() {
        let preamble = Preamble::of(SOURCE.as_bytes());
        let texts: Vec<_> =
            preamble.ends.iter().map(|end| String::from_utf8(preamble.text(*end)).unwrap()).collect();
        assert_eq!(
            texts,
            ["", "#include <a>\n", "#include <a>\n#define B \\\n 1\n#if B\n#include \"b\"\n#endif\n"]
        );
        assert!(SOURCE[preamble.ends[2].bytes..].starts_with("#define C"));
        assert_eq!([1, 3, 5].map(|line| preamble.source_line(line)), [3, 6, 8].map(Some));
    }

    #[test]
    fn a_header_of_c_adds_little_and_its_namesake_in_cxx_does_not() {
        let preamble =
            Preamble::of(b"#include <string.h>\n#include <string>\n#include <cstdio>\n#include \"math.h\"\n");
        let verdicts: Vec<_> = preamble.ends.iter().map(|end| preamble.adds_little(*end)).collect();
        assert_eq!(verdicts, [false, true, false, true, false]);
    }

    proptest! {
        #![proptest_config(seeded())]

        #[test]
        fn it_ends_where_a_line_does(source in damaged(SOURCE)) {
            let ends = Preamble::of(source.as_bytes()).ends;
            prop_assert!(ends[1..].iter().all(|end| source.as_bytes()[end.bytes - 1] == b'\n'));
        }
    }
}
