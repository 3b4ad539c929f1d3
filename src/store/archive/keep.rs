//! Which files to unpack.

use globset::{Glob, GlobSet};
use serde::{Deserialize, Serialize};

use crate::base::error::{Error, Result};

pub const LICENCES: [&str; 2] = ["info/licenses/", "share/licenses/"];
pub const PATHS_NOTE: &str = "info/paths.json";
pub const COMMANDS_NOTE: &str = "info/link.json";

/// Glob patterns. Licence texts are always unpacked.
#[derive(Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Keep {
    pub include: Vec<String>,
    pub exclude: Vec<String>,
    /// Whether to read the package's notes on what depends on the install location.
    pub relocate: bool,
}

impl Keep {
    pub fn everything(relocate: bool) -> Self {
        Self { include: vec!["*".into()], exclude: Vec::new(), relocate }
    }

    pub fn matcher(&self) -> Result<impl Fn(&str) -> bool + use<>> {
        let (include, exclude, relocate) =
            (glob_set(&self.include)?, glob_set(&self.exclude)?, self.relocate);
        Ok(move |path: &str| {
            is_licence(path)
                || (relocate && [PATHS_NOTE, COMMANDS_NOTE].contains(&path))
                || (include.is_match(path) && !exclude.is_match(path) && !path.starts_with("info/"))
        })
    }
}

pub fn is_licence(path: &str) -> bool {
    LICENCES.iter().any(|dir| path.starts_with(dir))
}

pub fn glob_set(patterns: impl IntoIterator<Item: AsRef<str>>) -> Result<GlobSet> {
    let globs: Result<Vec<_>, _> = patterns.into_iter().map(|pattern| Glob::new(pattern.as_ref())).collect();
    globs.and_then(GlobSet::new).map_err(|error| Error::foreign(&error))
}
