//! An environment as text that sets it.

use super::Environment;
use crate::error::{Error, Result};

#[derive(Clone, Copy)]
pub enum Syntax {
    /// bash and zsh.
    Posix,
    Fish,
    /// The file that `GITHUB_ENV` names.
    Github,
}

impl Environment {
    pub fn export(&self, syntax: Syntax) -> Result<String> {
        self.0.iter().map(|(name, value)| syntax.assignment(name, value)).collect()
    }
}

impl Syntax {
    fn assignment(self, name: &str, value: &str) -> Result<String> {
        match self {
            Self::Posix => {
                let quoted = shlex::try_quote(value).map_err(|error| Error::foreign(&error))?;
                Ok(format!("export {name}={quoted}\n"))
            }
            Self::Fish => {
                Ok(format!("set -gx {name} '{}'\n", value.replace('\\', r"\\").replace('\'', r"\'")))
            }
            Self::Github if value.contains(['\n', '\r']) => {
                Err(Error::new(format!("{name} would hold a line break")))
            }
            Self::Github => Ok(format!("{name}={value}\n")),
        }
    }
}
