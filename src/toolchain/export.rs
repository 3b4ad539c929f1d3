//! An environment as text that sets it.

use super::Environment;
use crate::base::error::{Error, Result};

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

#[cfg(test)]
mod tests {
    use std::process::Command;

    use proptest::prelude::*;

    use super::*;
    use cuclang_cc::fuzz::seeded;

    proptest! {
        #![proptest_config(seeded())]

        #[test]
        fn values_stay_text_in_real_shells(value in "[ -~\n\té'\\\\$]{0,16}") {
            let shells = [("bash", "--norc", Syntax::Posix), ("zsh", "-f", Syntax::Posix), ("fish", "-N", Syntax::Fish)];
            for (shell, bare, syntax) in shells {
                let script = syntax.assignment("VALUE", &value).unwrap() + "printf %s \"$VALUE\"";
                let printed = Command::new(shell).args([bare, "-c", &script]).output()?.stdout;
                prop_assert_eq!(&String::from_utf8(printed)?, &value, "{}", shell);
            }
        }
    }
}
