//! Why a compile stopped.

use std::os::unix::process::ExitStatusExt;
use std::process::{ExitCode, ExitStatus};
use std::{fmt, io};

pub type Result<T> = std::result::Result<T, Error>;

#[derive(Debug)]
pub enum Error {
    Message(String),
    /// A tool failed, and has said why.
    Reported(ExitCode),
}

macro_rules! error {
    ($($text:tt)*) => { $crate::Error::Message(format!($($text)*)) };
}

macro_rules! fail {
    ($($text:tt)*) => { return Err(error!($($text)*)) };
}

impl From<io::Error> for Error {
    fn from(error: io::Error) -> Self {
        Self::Message(error.to_string())
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Message(text) => f.write_str(text),
            Self::Reported(_) => f.write_str("a tool failed"),
        }
    }
}

impl std::error::Error for Error {}

pub fn exit_code(status: ExitStatus) -> ExitCode {
    ExitCode::from(status.code().unwrap_or(128 + status.signal().unwrap_or(0)) as u8)
}
