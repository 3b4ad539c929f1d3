//! Dotted version numbers.

use std::fmt;
use std::str::FromStr;

use itertools::Itertools;
use serde_with::{DeserializeFromStr, SerializeDisplay};

use crate::base::error::Error;

/// One to three numbers. A short version stands for every longer one that it begins.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, SerializeDisplay, DeserializeFromStr)]
pub struct Version(Vec<u32>);

/// A major and a minor number: the grain at which CUDA releases differ.
pub type Series = (u32, u32);

impl Version {
    pub fn major(&self) -> u32 {
        self.0[0]
    }

    pub fn series(&self) -> Series {
        (self.0[0], self.0.get(1).copied().unwrap_or(0))
    }

    pub fn with_patch((major, minor): Series, patch: u32) -> Self {
        Self(vec![major, minor, patch])
    }

    pub fn parts(&self) -> &[u32] {
        &self.0
    }

    pub fn precision(&self) -> usize {
        self.0.len()
    }

    /// Whether `exact` is one of the versions that this one stands for.
    pub fn admits(&self, exact: &Self) -> bool {
        exact.0.starts_with(&self.0)
    }
}

impl From<u32> for Version {
    fn from(major: u32) -> Self {
        Self(vec![major])
    }
}

impl From<Series> for Version {
    fn from((major, minor): Series) -> Self {
        Self(vec![major, minor])
    }
}

impl FromStr for Version {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self, Error> {
        match text.trim().split('.').map(str::parse).try_collect::<_, Vec<u32>, _>() {
            Ok(parts) if parts.len() <= 3 => Ok(Self(parts)),
            _ => Err(Error::bad_request(format!("`{text}` is not a version"))
                .hint("write up to three numbers with dots between, such as \"22\" or \"12.9\"")),
        }
    }
}

impl fmt::Display for Version {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}", self.0.iter().format("."))
    }
}
