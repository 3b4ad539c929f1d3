//! The sizes and padding of the types in a module of LLVM's textual IR, as NVPTX lays them out.

use std::collections::BTreeMap;
use std::io;

#[derive(Clone, Copy)]
pub struct Layout {
    size: u64,
    align: u64,
    has_padding: bool,
    /// It is or holds a union with padding.
    pub is_lossy: bool,
}

/// Each named type with its definition.
pub struct Types<'a>(BTreeMap<&'a str, &'a str>);

impl<'a> Types<'a> {
    pub fn of(module: &'a str) -> Self {
        let definitions = module.lines().filter(|line| line.starts_with('%'));
        Self(definitions.filter_map(|line| line.rsplit_once(" = type ")).collect())
    }

    pub fn is_defined(&self, name: &str) -> bool {
        self.0.contains_key(name)
    }

    /// A structure's fields, and whether they are packed.
    pub fn fields(&self, name: &'a str) -> Option<(Vec<&'a str>, bool)> {
        let body = self.0.get(name).unwrap_or(&name);
        let packed = between(body, "<{", "}>");
        Some((split(packed.or(between(body, "{", "}"))?), packed.is_some()))
    }

    pub fn layout(&self, name: &'a str) -> io::Result<Layout> {
        if let Some((fields, is_packed)) = self.fields(name) {
            let mut layout = self.structure(&fields, is_packed)?;
            layout.is_lossy |= is_union(name) && layout.has_padding;
            return Ok(layout);
        }
        let unknown = || io::Error::other(format!("cannot lay out the LLVM type {name}"));
        let sequence = |open, close| {
            let (count, element) = between(name, open, close)?.split_once(" x ")?;
            Some((count.parse::<u64>().ok()?, element))
        };
        if let Some((count, element)) = sequence("[", "]") {
            let element = self.layout(element)?;
            return Ok(Layout { size: count * element.size, ..element });
        }
        let bytes = match (sequence("<", ">"), name) {
            (Some((count, element)), _) => count * self.layout(element)?.size,
            (_, "half" | "bfloat") => 2,
            (_, "float") => 4,
            (_, "double") => 8,
            (_, "fp128") => 16,
            _ if name.starts_with("ptr") => 8,
            _ => name
                .strip_prefix('i')
                .and_then(|bits| bits.parse::<u64>().ok())
                .ok_or_else(unknown)?
                .div_ceil(8),
        };
        let size = bytes.next_power_of_two();
        Ok(Layout { size, align: size, has_padding: size != bytes, is_lossy: false })
    }

    fn structure(&self, fields: &[&'a str], is_packed: bool) -> io::Result<Layout> {
        let mut whole = Layout { size: 0, align: 1, has_padding: false, is_lossy: false };
        for field in fields {
            let field = self.layout(field)?;
            let align = if is_packed { 1 } else { field.align };
            whole.has_padding |= field.has_padding || !whole.size.is_multiple_of(align);
            whole.is_lossy |= field.is_lossy;
            whole.size = whole.size.next_multiple_of(align) + field.size;
            whole.align = whole.align.max(align);
        }
        whole.has_padding |= !whole.size.is_multiple_of(whole.align);
        whole.size = whole.size.next_multiple_of(whole.align);
        Ok(whole)
    }
}

impl Layout {
    /// A type of the same size and alignment that has no padding.
    pub fn words(self) -> String {
        let word = match self.align {
            ..=8 => format!("i{}", self.align * 8),
            _ => format!("<{} x i64>", self.align / 8),
        };
        format!("[{} x {word}]", self.size / self.align)
    }
}

pub fn is_union(name: &str) -> bool {
    name.trim_start_matches(['%', '"']).starts_with("union.")
}

fn between<'t>(text: &'t str, open: &str, close: &str) -> Option<&'t str> {
    Some(text.strip_prefix(open)?.strip_suffix(close)?.trim())
}

/// Splits a list at the commas that lie outside brackets and quotes.
fn split(list: &str) -> Vec<&str> {
    let (mut depth, mut is_quoted) = (0, false);
    let is_separator = |character| {
        match character {
            '"' => is_quoted = !is_quoted,
            '[' | '{' | '<' if !is_quoted => depth += 1,
            ']' | '}' | '>' if !is_quoted => depth -= 1,
            _ => {}
        }
        character == ',' && depth == 0 && !is_quoted
    };
    list.split(is_separator).map(str::trim).filter(|field| !field.is_empty()).collect()
}
