//! The places that archives come from.

use std::fmt;
use std::str::FromStr;

use serde_with::{DeserializeFromStr, SerializeDisplay};

use crate::base::error::Error;

const CONDA_FORGE: &str = "conda-forge";

/// Its name is also its folder in a mirror, and its key in the user's configuration.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, SerializeDisplay, DeserializeFromStr)]
pub enum Source {
    CondaForge,
    /// Another conda channel.
    Channel(String),
    Nvidia,
    Llvm,
    /// The service that lists LLVM's archives with their digests.
    LlvmIndex,
    /// An address that the manifest gives.
    Url,
    /// A folder of this machine.
    Folder,
}

impl Source {
    pub const FIXED: [Self; 6] =
        [Self::CondaForge, Self::Nvidia, Self::Llvm, Self::LlvmIndex, Self::Url, Self::Folder];

    pub fn name(&self) -> &str {
        match self {
            Self::CondaForge => CONDA_FORGE,
            Self::Channel(name) => name,
            Self::Nvidia => "nvidia-redist",
            Self::Llvm => "llvm-releases",
            Self::LlvmIndex => "llvm-index",
            Self::Url => "url",
            Self::Folder => "path",
        }
    }

    pub fn is_conda(&self) -> bool {
        matches!(self, Self::CondaForge | Self::Channel(_))
    }

    /// Whether a project could use it to supply programs of its own choosing.
    pub fn is_the_projects(&self) -> bool {
        matches!(self, Self::Channel(_) | Self::Url | Self::Folder)
    }
}

impl FromStr for Source {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self, Error> {
        let is_name = text.starts_with(|c: char| c.is_ascii_alphanumeric())
            && text.chars().all(|c| c.is_ascii_alphanumeric() || "-_.".contains(c));
        if !is_name {
            return Err(Error::bad_request("this is not the name of a channel or source").hint(
                "give a name such as \"my-team\", and its address under [mirrors] in your cuclang configuration",
            ));
        }
        let fixed = Self::FIXED.into_iter().find(|source| source.name().eq_ignore_ascii_case(text));
        Ok(fixed.unwrap_or_else(|| Self::Channel(text.to_owned())))
    }
}

impl fmt::Display for Source {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.name())
    }
}
