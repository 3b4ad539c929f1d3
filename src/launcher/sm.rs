//! An architecture as compilers' command lines name it.

use std::collections::BTreeSet;
use std::fmt;
use std::io::{Error, Result};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Sm {
    pub number: u32,
    suffix: Option<char>,
}

impl Sm {
    /// Reads `sm_90`, `compute_90a` or `90`.
    pub fn parse(text: &str) -> Result<Self> {
        let name = ["sm_", "compute_"].iter().find_map(|start| text.strip_prefix(start)).unwrap_or(text);
        let digits = name.strip_suffix(['a', 'f']).unwrap_or(name);
        match digits.parse() {
            Ok(number @ 20..=999) => Ok(Self { number, suffix: name[digits.len()..].chars().next() }),
            _ => Err(Error::other(format!("`{text}` is not a GPU architecture; write it like sm_90"))),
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

pub const ARCH_LIST: &str = "__CUDA_ARCH_LIST__";

/// nvcc's macro, by which host code such as CUB's and llama.cpp's picks a kernel that was compiled.
/// Clang defines it only from 22, and then from the architectures of one call.
pub fn arch_list_flags<'a>(archs: impl IntoIterator<Item = &'a Sm>) -> [String; 2] {
    let numbers: BTreeSet<_> = archs.into_iter().map(|sm| sm.number * 10).collect();
    let list = numbers.iter().map(u32::to_string).collect::<Vec<_>>().join(",");
    [format!("-U{ARCH_LIST}"), format!("-D{ARCH_LIST}={list}")]
}
