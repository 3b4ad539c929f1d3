//! What must be fixed for clang, CUDA and libstdc++ to work together, and when.
//!
//! A range that is open upwards also covers releases newer than the tables.

use std::ops::RangeInclusive;

use serde::Serialize;

use super::Combination;
use super::tables::ONWARDS;
use crate::base::version::Series;
use crate::spec::manifest::Dialect;

#[derive(Debug, Serialize)]
pub struct Fix {
    pub name: &'static str,
    pub reason: &'static str,
    /// The program in `tests/cases` that fails without it.
    pub probe: &'static str,
    /// The upstream issue or pull request, as `owner/repository#number`.
    pub report: Option<&'static str>,
    #[serde(skip)]
    when: When,
    #[serde(skip)]
    pub actions: &'static [Action],
}

#[derive(Debug)]
struct When {
    llvm: RangeInclusive<u32>,
    cuda: RangeInclusive<Series>,
    libstdcxx: RangeInclusive<u32>,
    dialect: Option<Dialect>,
}

#[derive(Debug)]
pub enum Action {
    /// Source that every CUDA compile sees before clang's own forced header.
    Before(&'static str),
    /// Source that every CUDA compile sees after it.
    After(&'static str),
    /// A header that is found only when the toolkit has none of that name.
    Fallback { name: &'static str, text: &'static str },
    /// Of these headers, the toolchain gets edited copies of those that it has.
    Patch { paths: &'static [&'static str], old: &'static str, new: &'static str },
    /// A header that the fix relies on, and text that it must still hold.
    Expect { path: &'static str, text: &'static str },
    /// Make an error of each attribute in the toolkit's `crt/host_defines.h` that nothing gives its effect.
    RefuseUnknownAttributes,
    /// A flag for every compile.
    Flag(&'static str),
    /// Emit the PTX version of this CUDA release, which clang can write but does not choose.
    RaisePtx(Series),
    /// Put the driver in front of `fatbinary`.
    AdaptFatbinary,
    /// A flag for every device pass.
    DeviceFlag(&'static str),
    /// The driver has a pass or a rule that it applies when it is told of a fix of this name.
    InDriver,
}

const LATER: u32 = u32::MAX;
const ALWAYS: When = When { llvm: 0..=LATER, cuda: (0, 0)..=ONWARDS, libstdcxx: 0..=LATER, dialect: None };

macro_rules! overlay {
    ($name:literal) => {
        include_str!(concat!("overlay/", $name, ".h"))
    };
}

mod builds;
mod dialect;
mod results;
mod speed;
mod tolerance;

pub fn all() -> impl Iterator<Item = &'static Fix> {
    [builds::FIXES, results::FIXES, tolerance::FIXES, dialect::FIXES, speed::FIXES].into_iter().flatten()
}

impl Fix {
    pub(super) fn applies_to(&self, combination: &Combination) -> bool {
        self.when.llvm.contains(&combination.llvm)
            && self.when.cuda.contains(&combination.cuda)
            && self.when.libstdcxx.contains(&combination.libstdcxx())
            && self.when.dialect.is_none_or(|dialect| dialect == combination.dialect)
    }

    pub(super) fn raises_ptx_to(&self) -> Option<Series> {
        self.actions.iter().find_map(|action| match action {
            Action::RaisePtx(series) => Some(*series),
            _ => None,
        })
    }
}
