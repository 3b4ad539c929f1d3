//! A program to run, with its arguments.

use std::ffi::{OsStr, OsString};
use std::os::unix::process::CommandExt;
use std::path::PathBuf;
use std::process::Command;

use crate::words::Words;

#[derive(Clone, Default)]
pub struct Tool {
    pub program: PathBuf,
    /// What the program is to think that it is called.
    pub name: Option<PathBuf>,
    pub library_path: Option<OsString>,
    /// Arguments that cannot go into a response file.
    leading: Words,
    pub arguments: Words,
    /// The file that it writes, which must not stay half-written.
    pub output: Option<PathBuf>,
    pub input: Input,
    /// The option that names a file of more arguments, if that is not `@`.
    pub options_file: Option<&'static str>,
}

#[derive(Clone, Default)]
pub enum Input {
    #[default]
    Nothing,
    Inherited,
    File(PathBuf),
}

impl Tool {
    pub fn new(program: impl Into<PathBuf>) -> Self {
        Self { program: program.into(), ..Self::default() }
    }

    pub fn lead(mut self, words: impl IntoIterator<Item: AsRef<OsStr>>) -> Self {
        self.leading.extend(words.into_iter().map(|word| word.as_ref().to_owned()));
        self
    }

    pub fn args(mut self, words: impl IntoIterator<Item: AsRef<OsStr>>) -> Self {
        self.arguments.extend(words.into_iter().map(|word| word.as_ref().to_owned()));
        self
    }

    /// Adds the option that names its output.
    pub fn writing(mut self, option: &str, output: impl Into<PathBuf>) -> Self {
        let output = self.output.insert(output.into());
        self.arguments.extend(words![option, *output]);
        self
    }

    /// The command so far as it does not depend on `arguments`.
    pub fn command(&self) -> Command {
        let mut command = Command::new(&self.program);
        command.arg0(self.name.as_ref().unwrap_or(&self.program)).args(&self.leading);
        command.envs(self.library_path.as_ref().map(|folders| ("LD_LIBRARY_PATH", folders)));
        command
    }

    pub fn words(&self) -> impl Iterator<Item = &OsStr> {
        let arguments = self.leading.iter().chain(&self.arguments).map(OsString::as_os_str);
        [self.program.as_os_str()].into_iter().chain(arguments)
    }
}
