//! What the launcher is told about its toolchain: one `key value` pair a line.

use std::path::Path;
use std::{fmt, fs, io};

use super::{SETTINGS, Sm};

#[derive(Debug, Default, PartialEq)]
pub struct Settings {
    /// The version of the toolkit's compiler tools, in three parts.
    pub cuda: String,
    pub archs: Vec<Sm>,
    /// What both this clang and this CUDA can build for, oldest first.
    pub possible_archs: Vec<Sm>,
    pub offload: Offload,
    pub mends_unions: bool,
    /// How the headers of each component that is not installed begin, and how to add it.
    pub absent_headers: Vec<(String, String)>,
}

/// Which of clang's two offload drivers can be used. Only the new one links device code.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Offload {
    #[default]
    New,
    NewOnRequest,
    /// The programs that the new driver calls are missing.
    OldOnly,
}

impl Settings {
    pub fn read(root: &Path) -> io::Result<Self> {
        let text = fs::read_to_string(root.join(SETTINGS))?;
        let mut settings = Self::default();
        for pair in text.lines().filter_map(|line| line.split_once(' ')) {
            match pair {
                ("cuda", version) => settings.cuda = version.into(),
                ("arch", arch) => settings.archs.push(Sm::parse(arch)?),
                ("possible", arch) => settings.possible_archs.push(Sm::parse(arch)?),
                ("offload", "NewOnRequest") => settings.offload = Offload::NewOnRequest,
                ("offload", "OldOnly") => settings.offload = Offload::OldOnly,
                ("unions", mends) => settings.mends_unions = mends == "true",
                ("header", rest) => {
                    let header = rest.split_once(' ').map(|(start, advice)| (start.into(), advice.into()));
                    settings.absent_headers.extend(header);
                }
                _ => {}
            }
        }
        Ok(settings)
    }
}

impl fmt::Display for Settings {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(f, "cuda {}\noffload {:?}\nunions {}", self.cuda, self.offload, self.mends_unions)?;
        for arch in &self.possible_archs {
            writeln!(f, "possible {arch}")?;
        }
        for arch in &self.archs {
            writeln!(f, "arch {arch}")?;
        }
        for (start, advice) in &self.absent_headers {
            writeln!(f, "header {start} {advice}")?;
        }
        Ok(())
    }
}
