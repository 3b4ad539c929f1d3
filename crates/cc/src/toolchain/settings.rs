//! What the driver is told about its toolchain: one `key value` pair a line.
//!
//! The driver knows no version numbers. Whatever depends on them comes to it from here.

use std::fmt;
use std::path::Path;
use std::str::FromStr;

use super::SETTINGS;
use crate::error::{Error, Result};
use crate::sm::Sm;

const STATIC: &str = "_static";

#[derive(Debug, Default, PartialEq)]
pub struct Settings {
    /// Differs between any two toolchains.
    pub key: String,
    /// The version of the toolkit's compiler tools, in three parts.
    pub cuda: String,
    pub archs: Vec<Sm>,
    /// What both this clang and this CUDA can build for, oldest first.
    pub possible_archs: Vec<Sm>,
    /// The names of the fixes that apply, some of which are passes of the driver.
    pub fixes: Vec<String>,
    /// What the fixes add to every device pass.
    pub device_flags: Vec<String>,
    /// Whether this CUDA's nvcc keeps kernels and device variables to their own file and library.
    pub keeps_kernels_private: bool,
    /// Whether programs are built against this machine's own headers and libraries.
    pub uses_system: bool,
    /// The newest symbol versions that every system which the programs are for has in its libstdc++.
    pub system_libstdcxx: Vec<String>,
    /// How the headers and libraries of each component that is not installed begin, and how to add it.
    pub absent_headers: Vec<(String, String)>,
}

impl Settings {
    pub fn read(root: &Path) -> Result<Self> {
        fs_err::read_to_string(root.join(SETTINGS))?.parse()
    }

    /// Says which line of the manifest adds the header, library or CMake target of this name.
    pub fn note_on_absent(&self, name: &str, shown_as: &str) -> Option<String> {
        let name = name.to_lowercase();
        let supplies = |(start, _): &&(String, String)| {
            let is_static = start.ends_with(STATIC);
            let start = start.to_lowercase();
            let start = start.trim_end_matches(STATIC).trim_end_matches(".h").trim_end_matches('/');
            name.starts_with(start) && name.contains(STATIC) == is_static
        };
        let (_, advice) = self.absent_headers.iter().find(supplies)?;
        Some(format!("cuclang: note: to get {shown_as}, {advice} in the manifest\n"))
    }

    pub(crate) fn has_fix(&self, name: &str) -> bool {
        self.fixes.iter().any(|fix| fix == name)
    }
}

impl FromStr for Settings {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let mut settings = Self::default();
        for line in text.lines() {
            match line.split_once(' ').unwrap_or_default() {
                ("key", key) => settings.key = key.into(),
                ("cuda", version) => settings.cuda = version.into(),
                ("arch", arch) => settings.archs.push(Sm::parse(arch)?),
                ("possible", arch) => settings.possible_archs.push(Sm::parse(arch)?),
                ("fix", name) => settings.fixes.push(name.into()),
                ("device", flag) => settings.device_flags.push(flag.into()),
                ("private", value) => settings.keeps_kernels_private = value == "true",
                ("system", value) => settings.uses_system = value == "true",
                ("libstdc++", version) => settings.system_libstdcxx.push(version.into()),
                ("header", rest) => {
                    let header = rest.split_once(' ').map(|(start, advice)| (start.into(), advice.into()));
                    settings.absent_headers.extend(header);
                }
                _ => fail!("the toolchain is damaged at `{line}`; run `cuclang store verify`"),
            }
        }
        Ok(settings)
    }
}

impl fmt::Display for Settings {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fn each(f: &mut fmt::Formatter<'_>, key: &str, values: &[impl fmt::Display]) -> fmt::Result {
            values.iter().try_for_each(|value| writeln!(f, "{key} {value}"))
        }
        writeln!(f, "key {}\ncuda {}\nprivate {}", self.key, self.cuda, self.keeps_kernels_private)?;
        writeln!(f, "system {}", self.uses_system)?;
        each(f, "arch", &self.archs)?;
        each(f, "possible", &self.possible_archs)?;
        each(f, "fix", &self.fixes)?;
        each(f, "device", &self.device_flags)?;
        each(f, "libstdc++", &self.system_libstdcxx)?;
        self.absent_headers.iter().try_for_each(|(start, advice)| writeln!(f, "header {start} {advice}"))
    }
}
