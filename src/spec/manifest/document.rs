//! Reads TOML values as they were typed, and points every error at its line.

use std::ops::Range;
use std::path::Path;

use toml::Spanned;
use toml::de::{DeTable, DeValue};

use super::advice;
use crate::base::error::{Error, Result, suggest};

#[derive(Clone, Copy)]
pub struct Document<'a> {
    pub path: &'a Path,
    pub text: &'a str,
}

/// A value of the document, or the absence of one.
#[derive(Clone, Copy)]
pub struct Node<'a> {
    document: Document<'a>,
    value: Option<&'a Spanned<DeValue<'a>>>,
}

impl<'a> Document<'a> {
    pub fn parse(self) -> Result<Spanned<DeValue<'a>>> {
        match DeTable::parse(self.text) {
            Ok(table) => Ok(Spanned::new(table.span(), DeValue::Table(table.into_inner()))),
            Err(error) => {
                let invalid = Error::bad_request("the manifest is not valid TOML")
                    .because(error.message())
                    .hint(advice::for_syntax(self.text));
                Err(self.locate(invalid, error.span().unwrap_or_default()))
            }
        }
    }

    pub fn node(self, value: &'a Spanned<DeValue<'a>>) -> Node<'a> {
        Node { document: self, value: Some(value) }
    }

    fn locate(self, error: Error, span: Range<usize>) -> Error {
        error.at(self.path, self.text, span)
    }
}

impl<'a> Node<'a> {
    /// The values of a table's `keys`. Any other key is an error.
    pub fn fields<const N: usize>(self, keys: [&str; N]) -> Result<[Self; N]> {
        let mut fields = [Self { value: None, ..self }; N];
        for (key, value) in self.table()?.into_iter().flatten() {
            let Some(index) = keys.iter().position(|known| known == key.get_ref()) else {
                let unknown = Error::bad_request(format!("unknown key `{key}`")).hint(
                    advice::for_misplaced(key.get_ref()).unwrap_or_else(|| suggest(key.get_ref(), keys)),
                );
                return Err(self.document.locate(unknown, key.span()));
            };
            fields[index].value = Some(value);
        }
        Ok(fields)
    }

    /// The entries of a table whose keys are free.
    pub fn entries(self) -> Result<impl Iterator<Item = (&'a str, Self)>> {
        let entries = self.table()?.into_iter().flatten();
        Ok(entries.map(move |(key, value)| (key.get_ref().as_ref(), self.document.node(value))))
    }

    /// Parses a string or a number. A number is taken as written, so `12.10` is not `12.1`.
    pub fn scalar<T>(self, parse: impl Fn(&str) -> Result<T>) -> Result<Option<T>> {
        let Some(value) = self.value else {
            return Ok(None);
        };
        let text = match value.get_ref() {
            DeValue::String(text) => text.trim(),
            DeValue::Integer(_) | DeValue::Float(_) => &self.document.text[value.span()],
            other => return Err(self.mismatch("a string", other)),
        };
        parse(text).map(Some).map_err(|error| self.locate(error))
    }

    /// A string with its spaces, or a number or boolean as written.
    pub fn text(self) -> Result<String> {
        match self.value.map(Spanned::get_ref) {
            Some(DeValue::String(text)) => Ok(text.to_string()),
            Some(DeValue::Boolean(flag)) => Ok(flag.to_string()),
            Some(DeValue::Table(_)) => Err(self.locate(
                Error::bad_request("expected a string, found a table").hint("put a name with dots in quotes"),
            )),
            _ => self.scalar(|text| Ok(text.to_owned())).map(Option::unwrap_or_default),
        }
    }

    pub fn flag(self) -> Result<bool> {
        match self.value.map(Spanned::get_ref) {
            None => Ok(false),
            Some(DeValue::Boolean(flag)) => Ok(*flag),
            Some(other) => Err(self.mismatch("true or false", other)),
        }
    }

    /// Parses each item of a list. A lone value is a list of one.
    pub fn list<T>(self, parse: impl Fn(&str) -> Result<T>) -> Result<Vec<T>> {
        let items = match self.value.and_then(|value| value.get_ref().as_array()) {
            Some(array) => array.iter().map(|item| self.document.node(item)).collect(),
            None => vec![self],
        };
        items.into_iter().filter_map(|item| item.scalar(&parse).transpose()).collect()
    }

    pub fn is_present(self) -> bool {
        self.value.is_some()
    }

    pub fn locate(self, error: Error) -> Error {
        match self.value {
            Some(value) => self.document.locate(error, value.span()),
            None => error,
        }
    }

    fn table(self) -> Result<Option<&'a DeTable<'a>>> {
        match self.value.map(Spanned::get_ref) {
            None => Ok(None),
            Some(DeValue::Table(table)) => Ok(Some(table)),
            Some(other) => Err(self.mismatch("a [table]", other)),
        }
    }

    fn mismatch(self, expected: &str, found: &DeValue) -> Error {
        let error = Error::bad_request(format!("expected {expected}, found {}", found.type_str()))
            .hint("`cuclang init` in an empty folder writes a commented example");
        self.locate(error)
    }
}
