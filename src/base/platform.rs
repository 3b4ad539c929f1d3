//! The machines that a toolchain can run on.

use std::fmt;
use std::str::FromStr;

use serde_with::{DeserializeFromStr, SerializeDisplay};

use crate::base::error::{Error, suggest};
use crate::base::version::Version;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, SerializeDisplay, DeserializeFromStr)]
pub enum Platform {
    Linux64,
    LinuxAarch64,
}

impl Platform {
    const ALL: [Self; 2] = [Self::Linux64, Self::LinuxAarch64];

    pub const HOST: Self = if cfg!(target_arch = "aarch64") { Self::LinuxAarch64 } else { Self::Linux64 };

    pub fn name(self) -> &'static str {
        match self {
            Self::Linux64 => "linux-64",
            Self::LinuxAarch64 => "linux-aarch64",
        }
    }

    /// The target that the channel's compilers and sysroots are named for.
    pub fn triple(self) -> &'static str {
        match self {
            Self::Linux64 => "x86_64-conda-linux-gnu",
            Self::LinuxAarch64 => "aarch64-conda-linux-gnu",
        }
    }

    pub fn processor(self) -> &'static str {
        match self {
            Self::Linux64 => "x86_64",
            Self::LinuxAarch64 => "aarch64",
        }
    }

    /// Where the channel's CUDA packages keep their headers and libraries.
    pub fn cuda_target_dir(self) -> &'static str {
        match self {
            Self::Linux64 => "targets/x86_64-linux",
            Self::LinuxAarch64 => "targets/sbsa-linux",
        }
    }
}

pub fn host_glibc() -> Option<Version> {
    // SAFETY: it returns a constant string.
    #[cfg(target_env = "gnu")]
    return unsafe { std::ffi::CStr::from_ptr(libc::gnu_get_libc_version()) }.to_str().ok()?.parse().ok();
    #[cfg(not(target_env = "gnu"))]
    None
}

impl FromStr for Platform {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self, Error> {
        let named = |platform: &Self| platform.name().eq_ignore_ascii_case(text);
        Self::ALL.into_iter().find(named).ok_or_else(|| {
            Error::bad_request(format!("unknown platform `{text}`"))
                .hint(suggest(text, Self::ALL.map(Self::name)))
        })
    }
}

impl fmt::Display for Platform {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.name())
    }
}
