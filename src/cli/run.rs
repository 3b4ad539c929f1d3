//! `cuclang run`

use std::ffi::OsString;
use std::io;
use std::os::unix::process::CommandExt;
use std::process::{Command, ExitCode};

use super::Context;
use crate::error::{Error, Result};
use crate::report;
use crate::toolchain::Environment;

#[derive(clap::Args)]
pub struct Args {
    /// The command and its arguments
    #[arg(required = true, trailing_var_arg = true, value_name = "CMD")]
    command: Vec<OsString>,
}

/// Becomes the command, so that signals, standard input and the exit status are its own.
pub fn run(context: &Context, Args { command }: &Args) -> Result<ExitCode> {
    let environment = Environment::of(&context.toolchain()?)?;
    let error = Command::new(&command[0]).args(&command[1..]).envs(environment.0).exec();
    let failure = Error::new(format!("could not run `{}`", command[0].display())).because(&error);
    // The statuses that shells use.
    let (failure, status) = match error.kind() {
        io::ErrorKind::NotFound => {
            (failure.hint("install it, or add it to llvm.tools or [packages] in the manifest"), 127)
        }
        _ => (failure, 126),
    };
    report::error(&failure);
    Ok(ExitCode::from(status))
}
