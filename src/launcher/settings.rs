//! What the launcher is told about its toolchain: one `key value` pair a line.

use std::fmt;

#[derive(Debug, Default, PartialEq)]
pub struct Settings {
    pub archs: Vec<String>,
    pub offload: Offload,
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
    pub fn parse(text: &str) -> Self {
        let mut settings = Self::default();
        for pair in text.lines().filter_map(|line| line.split_once(' ')) {
            match pair {
                ("arch", arch) => settings.archs.push(arch.into()),
                ("offload", "NewOnRequest") => settings.offload = Offload::NewOnRequest,
                ("offload", "OldOnly") => settings.offload = Offload::OldOnly,
                ("header", rest) => {
                    let header = rest.split_once(' ').map(|(start, advice)| (start.into(), advice.into()));
                    settings.absent_headers.extend(header);
                }
                _ => {}
            }
        }
        settings
    }
}

impl fmt::Display for Settings {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(f, "offload {:?}", self.offload)?;
        for arch in &self.archs {
            writeln!(f, "arch {arch}")?;
        }
        for (start, advice) in &self.absent_headers {
            writeln!(f, "header {start} {advice}")?;
        }
        Ok(())
    }
}
