//! Paths that cannot leave the folder they are joined to.

use std::borrow::Borrow;
use std::fmt;
use std::ops::Deref;
use std::path::Path;
use std::str::FromStr;

use itertools::Itertools;
use serde_with::{DeserializeFromStr, SerializeDisplay};

use crate::base::error::Error;

pub const LONGEST_PATH: usize = 1024;
const DEEPEST_PATH: usize = 64;

/// Names joined by `/`: not empty, not absolute, and with no `.` or `..` among them.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, SerializeDisplay, DeserializeFromStr)]
pub struct RelPath(String);

impl RelPath {
    /// The folders that hold this path, innermost first.
    pub fn parents(&self) -> impl Iterator<Item = &str> {
        self.0.rmatch_indices('/').map(|(slash, _)| &self.0[..slash])
    }
}

impl FromStr for RelPath {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self, Error> {
        let names = || text.split('/').filter(|name| !matches!(*name, "" | "."));
        if text.len() > LONGEST_PATH || names().count() > DEEPEST_PATH {
            let limits = format!("{LONGEST_PATH} bytes or {DEEPEST_PATH} levels");
            return Err(Error::new(format!("the path {:?}... is over {limits}", format!("{text:.60}"))));
        }
        let escapes = text.starts_with('/') || names().any(|name| name == "..");
        if escapes || names().next().is_none() || text.contains(char::is_control) {
            return Err(Error::new(format!("{text:?} is not a safe relative path")));
        }
        Ok(Self(names().join("/")))
    }
}

impl Deref for RelPath {
    type Target = str;

    fn deref(&self) -> &str {
        &self.0
    }
}

impl Borrow<str> for RelPath {
    fn borrow(&self) -> &str {
        &self.0
    }
}

impl AsRef<Path> for RelPath {
    fn as_ref(&self) -> &Path {
        self.0.as_ref()
    }
}

impl fmt::Display for RelPath {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}
