//! An architecture as compilers' command lines name it.

use std::fmt;

use crate::error::Result;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Sm {
    pub number: u32,
    /// `a` for code that only this GPU runs, and `f` for code that its family runs.
    pub suffix: Option<char>,
}

impl Sm {
    /// Reads `sm_90`, `compute_90a` or `90`.
    pub fn parse(text: &str) -> Result<Self> {
        let name = ["sm_", "compute_"].iter().find_map(|start| text.strip_prefix(start)).unwrap_or(text);
        let digits = name.strip_suffix(['a', 'f']).unwrap_or(name);
        match digits.parse() {
            Ok(number @ 20..=999) => Ok(Self { number, suffix: name[digits.len()..].chars().next() }),
            _ => fail!("`{text}` is not a GPU architecture; write it like sm_90"),
        }
    }

    /// Whether this architecture's PTX can be assembled for that GPU.
    pub fn can_become(self, gpu: Self) -> bool {
        match self.suffix {
            None => self.number <= gpu.number,
            Some('f') => self.number <= gpu.number && self.number / 10 == gpu.number / 10,
            Some(_) => self == gpu,
        }
    }

    pub fn plain(self) -> Self {
        Self { suffix: None, ..self }
    }
}

/// `90a` for `sm_90a`.
impl fmt::Display for Sm {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}{}", self.number, String::from_iter(self.suffix))
    }
}
