//! A module as a list of items, each a line or a whole function. Only those that matter are lexed.

use std::collections::{BTreeSet, HashMap};
use std::path::Path;

use super::lexer::{Kind, Token, lex, list, splice, tokens};
use crate::error::Result;

pub struct Module {
    pub items: Vec<String>,
}

impl Module {
    pub fn read(path: &Path) -> Result<Self> {
        // Only comments can hold bytes that are not ASCII.
        Ok(Self::parse(&String::from_utf8_lossy(&fs_err::read(path)?)))
    }

    pub fn parse(mut text: &str) -> Self {
        let (mut items, end_of_function) = (Vec::new(), memchr::memmem::Finder::new("\n}\n"));
        while !text.is_empty() {
            let end = match text.starts_with("define ") {
                true => end_of_function.find(text.as_bytes()).map(|end| end + 3),
                false => text.find('\n').map(|end| end + 1),
            };
            let item;
            (item, text) = text.split_at(end.unwrap_or(text.len()));
            items.push(item.to_owned());
        }
        Self { items }
    }

    pub fn write(&self, path: &Path) -> Result<()> {
        Ok(fs_err::write(path, self.items.concat())?)
    }

    /// The place of each function and variable, by its name with the `@`.
    pub fn globals(&self) -> HashMap<&str, usize> {
        self.items.iter().enumerate().filter_map(|(place, item)| Some((name_of(item)?.text, place))).collect()
    }

    /// Adds those of these declarations that the module lacks.
    pub fn declare(&mut self, declarations: impl IntoIterator<Item = String>) {
        for declaration in BTreeSet::from_iter(declarations) {
            let name = name_of(&declaration).map(|name| format!("{}(", name.text)).unwrap_or_default();
            if !self.items.iter().any(|item| item.starts_with("declare ") && item.contains(&name)) {
                self.items.push(declaration);
            }
        }
    }

    /// Replaces the items that hold `hint`, and that `edit` gives a text for.
    pub fn edit(&mut self, hint: &str, mut edit: impl FnMut(&str) -> Option<String>) {
        let finder = memchr::memmem::Finder::new(hint);
        for item in self.items.iter_mut().filter(|item| finder.find(item.as_bytes()).is_some()) {
            if let Some(edited) = edit(item) {
                *item = edited;
            }
        }
    }

    /// Likewise for lines, which `edit` gets with their line break.
    pub fn edit_lines(&mut self, hint: &str, mut edit: impl FnMut(&str) -> Option<String>) {
        let finder = memchr::memmem::Finder::new(hint);
        self.edit(hint, |item| {
            let (mut edits, mut end) = (Vec::new(), 0);
            while let Some(found) = finder.find(&item.as_bytes()[end..]).map(|found| end + found) {
                let start = item[..found].rfind('\n').map_or(0, |it| it + 1);
                end = item[found..].find('\n').map_or(item.len(), |it| found + it + 1);
                edits.extend(edit(&item[start..end]).map(|line| (start..end, line)));
            }
            (!edits.is_empty()).then(|| splice(item, edits))
        });
    }

    /// Likewise for single tokens.
    pub fn edit_tokens(&mut self, hint: &str, mut edit: impl FnMut(Token) -> Option<String>) {
        self.edit_lines(hint, |line| {
            Some(splice(line, tokens(line).filter_map(|it| Some((it.span(), edit(it)?)))))
        });
    }
}

/// The name of the function or variable that an item declares or defines.
pub fn name_of(item: &str) -> Option<Token<'_>> {
    let is_global = ["@", "define ", "declare "].iter().any(|start| item.starts_with(start));
    is_global.then(|| tokens(item).find(|token| token.kind == Kind::Global)).flatten()
}

/// The tokens of each parameter in a function's first line.
pub fn parameters<'t, 'a>(signature: &'t [Token<'a>]) -> Option<Vec<&'t [Token<'a>]>> {
    Some(list(&signature[signature.iter().position(|token| token.kind == Kind::Global)? + 1..])?.0)
}

/// A function or variable that no other module can name.
pub fn made_internal(item: &str) -> String {
    let dropped =
        ["linkonce", "linkonce_odr", "weak", "weak_odr", "internal", "dso_local", "hidden", "protected"];
    let tokens = lex(head(item));
    let start = tokens[usize::from(item.starts_with('@'))].span().end;
    let edits = tokens.iter().enumerate().filter_map(|(place, token)| match token.text {
        "comdat" => {
            let first = if tokens[place - 1] == "," { &tokens[place - 1] } else { token };
            let is_named = tokens.get(place + 1).is_some_and(|next| *next == "(");
            Some(first.at..tokens.get(if is_named { place + 3 } else { place })?.span().end)
        }
        word => dropped.contains(&word).then(|| token.span()),
    });
    splice(
        item,
        [(start..start, " internal".into())].into_iter().chain(edits.map(|span| (span, String::new()))),
    )
}

/// The first line of an item.
pub fn head(item: &str) -> &str {
    item.lines().next().unwrap_or_default()
}

/// The text of a variable that holds a C string.
pub fn string_in(item: &str) -> Option<&str> {
    tokens(item).find(|token| token.text.starts_with("c\""))?.bare().strip_suffix("\\00")
}
