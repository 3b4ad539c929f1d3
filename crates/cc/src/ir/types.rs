//! The types of a module, and their sizes and padding. NVPTX and the hosts lay them out alike.

use std::collections::HashMap;
use std::fmt;

use super::Module;
use super::lexer::{Kind, Token, lex, list, tokens};
use crate::error::Result;

/// Deeper than any program's types, and short of the stack's end.
const DEEPEST: usize = 256;

#[derive(Clone, Debug, PartialEq)]
pub enum Type {
    Named(String),
    Structure { fields: Vec<Type>, is_packed: bool },
    Array(u64, Box<Type>),
    Vector(u64, Box<Type>),
    Scalar(String),
}

#[derive(Clone, Copy)]
pub struct Layout {
    pub size: u64,
    pub align: u64,
    has_padding: bool,
    /// It is or holds a union with padding.
    pub is_lossy: bool,
}

/// The definition of each named type, which is read when it is needed.
pub struct Types(HashMap<String, String>);

impl Type {
    /// The type that `tokens` begin with, and the tokens after it.
    pub fn parse<'t, 'a>(tokens: &'t [Token<'a>]) -> Option<(Self, &'t [Token<'a>])> {
        let structure = |tokens, is_packed| {
            let (fields, rest) = list(tokens)?;
            let fields =
                fields.into_iter().map(|field| Some(Self::parse(field)?.0)).collect::<Option<_>>()?;
            Some((Self::Structure { fields, is_packed }, rest))
        };
        match tokens {
            [name, rest @ ..] if name.kind == Kind::Local => Some((Self::Named(name.text.into()), rest)),
            [open, ..] if *open == "{" => structure(tokens, false),
            [open, brace, ..] if *open == "<" && *brace == "{" => {
                structure(&tokens[1..], true).and_then(|(packed, rest)| Some((packed, rest.get(1..)?)))
            }
            [open, count, _, rest @ ..] if *open == "[" || *open == "<" => {
                let (count, (element, rest)) = (count.text.parse().ok()?, Self::parse(rest)?);
                let sequence = if *open == "[" { Self::Array } else { Self::Vector };
                Some((sequence(count, element.into()), rest.get(1..)?))
            }
            [_, space, _, number, _, rest @ ..] if *space == "addrspace" => {
                Some((Self::Scalar(format!("ptr addrspace({})", number.text)), rest))
            }
            [name, rest @ ..] if name.kind == Kind::Word => Some((Self::Scalar(name.text.into()), rest)),
            _ => None,
        }
    }

    pub fn is_union(&self) -> bool {
        matches!(self, Self::Named(name) if name.trim_start_matches(['%', '"']).starts_with("union."))
    }
}

impl fmt::Display for Type {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Named(name) | Self::Scalar(name) => f.write_str(name),
            Self::Structure { fields, is_packed } => {
                let (open, close) = if *is_packed { ("<{", "}>") } else { ("{", "}") };
                write!(
                    f,
                    "{open} {} {close}",
                    fields.iter().map(Self::to_string).collect::<Vec<_>>().join(", ")
                )
            }
            Self::Array(count, element) => write!(f, "[{count} x {element}]"),
            Self::Vector(count, element) => write!(f, "<{count} x {element}>"),
        }
    }
}

impl Types {
    pub fn of(module: &Module) -> Self {
        let definition = |item: &String| {
            let mut tokens = tokens(item);
            Some((tokens.next()?.text.to_owned(), item[tokens.nth(2)?.at..].to_owned()))
        };
        Self(module.items.iter().filter(|item| item.starts_with('%')).filter_map(definition).collect())
    }

    pub fn names(&self) -> impl Iterator<Item = &str> {
        self.0.keys().map(String::as_str)
    }

    /// The names of the structures that have a field of this scalar type.
    pub fn holding(&self, scalar: &str) -> impl Iterator<Item = &str> {
        self.0.iter().filter(move |(_, body)| body.contains(scalar)).map(|(name, _)| name.as_str())
    }

    /// Whether a lambda within a type has other fields than it has in another module's form of that type.
    pub fn captures_differ(&self, ours: &Type, other: &Self, theirs: &Type) -> bool {
        let (Some((our_fields, _)), Some((their_fields, _))) = (self.fields(ours), other.fields(theirs))
        else {
            return false;
        };
        let is_lambda = matches!(ours, Type::Named(name) if name.starts_with("%class.anon"));
        let mut pairs = our_fields.iter().zip(&their_fields);
        if our_fields.len() != their_fields.len() {
            return is_lambda;
        }
        pairs.any(|pair| match pair {
            (Type::Scalar(_), _) | (_, Type::Scalar(_)) => is_lambda && pair.0 != pair.1,
            (ours, theirs) => self.captures_differ(ours, other, theirs),
        })
    }

    /// A structure's fields, and whether they are packed.
    pub fn fields(&self, of: &Type) -> Option<(Vec<Type>, bool)> {
        let body = match of {
            Type::Named(name) => Type::parse(&lex(self.0.get(name)?))?.0,
            _ => of.clone(),
        };
        let Type::Structure { fields, is_packed } = body else { return None };
        Some((fields, is_packed))
    }

    pub fn layout(&self, of: &Type) -> Result<Layout> {
        self.layout_within(of, DEEPEST).ok_or_else(|| error!("cannot lay out the LLVM type {of}"))
    }

    fn layout_within(&self, of: &Type, depth: usize) -> Option<Layout> {
        let inner = |of| self.layout_within(of, depth.checked_sub(1)?);
        let bytes = match of {
            Type::Named(_) | Type::Structure { .. } => {
                let (fields, is_packed) = self.fields(of)?;
                let fields = fields.iter().map(|field| self.layout_within(field, depth.checked_sub(1)?));
                let mut layout = Layout::of_structure(&fields.collect::<Option<Vec<_>>>()?, is_packed)?;
                layout.is_lossy |= of.is_union() && layout.has_padding;
                return Some(layout);
            }
            Type::Array(count, element) => {
                let element = inner(element)?;
                return Some(Layout { size: count.checked_mul(element.size)?, ..element });
            }
            Type::Vector(count, element) => count.checked_mul(inner(element)?.size)?,
            Type::Scalar(name) => match name.as_str() {
                "half" | "bfloat" => 2,
                "float" => 4,
                "double" => 8,
                "x86_fp80" => 10,
                "fp128" => 16,
                _ if name.starts_with("ptr") => 8,
                _ => name.strip_prefix('i')?.parse::<u64>().ok()?.div_ceil(8),
            },
        };
        let size = bytes.checked_next_power_of_two()?;
        Some(Layout { size, align: size, has_padding: size != bytes, is_lossy: false })
    }
}

impl Layout {
    fn of_structure(fields: &[Self], is_packed: bool) -> Option<Self> {
        let mut whole = Self { size: 0, align: 1, has_padding: false, is_lossy: false };
        for field in fields {
            let align = if is_packed { 1 } else { field.align };
            whole.has_padding |= field.has_padding || !whole.size.is_multiple_of(align);
            whole.is_lossy |= field.is_lossy;
            whole.size = whole.size.checked_next_multiple_of(align)?.checked_add(field.size)?;
            whole.align = whole.align.max(align);
        }
        whole.has_padding |= !whole.size.is_multiple_of(whole.align);
        whole.size = whole.size.checked_next_multiple_of(whole.align)?;
        Some(whole)
    }

    /// A type of the same size and alignment that has no padding.
    pub fn words(self) -> Type {
        let word = match self.align {
            ..=8 => Type::Scalar(format!("i{}", self.align * 8)),
            _ => Type::Vector(self.align / 8, Type::Scalar("i64".into()).into()),
        };
        Type::Array(self.size / self.align, word.into())
    }
}
