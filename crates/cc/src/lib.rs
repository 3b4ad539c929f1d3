//! The compiler driver: the program at `bin/clang` and `bin/nvcc` in every toolchain.
//!
//! ```text
//! nvcc's arguments  -+-> Invocation -> policy -> Plan -> exec
//! clang's arguments -+                             +-> --dryrun
//! ```

#[macro_use]
mod error;
#[macro_use]
pub mod words;

mod args;
pub mod compdb;
mod exec;
#[cfg(any(test, feature = "fuzz"))]
pub mod fuzz;
mod headers;
mod ir;
mod plan;
mod policy;
mod repair;
mod sm;
pub mod toolchain;

use std::env;
use std::io::{self, Write};
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

pub use args::nvcc::spellings as nvcc_spellings;
pub use error::{Error, exit_code};
pub use exec::tied_to_parent;
pub use sm::Sm;

use args::Goal;
use error::Result;
use exec::Runner;
use plan::Build;
use toolchain::{Toolchain, fatbinary, loader};
use words::{Text, Words};

pub fn main() -> ExitCode {
    let mut arguments = env::args_os();
    let called_as = PathBuf::from(arguments.next().unwrap_or_default());
    let name = called_as.file_name().unwrap_or_default().to_string_lossy();
    match dispatch(&called_as, &name, arguments.collect()) {
        Ok(()) => ExitCode::SUCCESS,
        Err(Error::Reported(code)) => code,
        Err(error) => {
            let _ = writeln!(io::stderr(), "{name}: error: {error}");
            ExitCode::FAILURE
        }
    }
}

fn dispatch(called_as: &Path, name: &str, arguments: Words) -> Result<()> {
    let program = env::current_exe()?;
    let root = program.ancestors().nth(2).unwrap_or(Path::new("/"));
    if loader::stands_in(&program) {
        return Err(loader::exec_beside(root, &program, called_as, arguments).into());
    }
    if name == "fatbinary" {
        return Err(fatbinary::exec(root, arguments).into());
    }
    let toolchain = Toolchain::at(root)?;
    let here = Path::new("");
    let invocation = match name {
        "nvcc" => args::nvcc::read(args::nvcc::with_environment(arguments.clone())?, here)?,
        _ => args::clang::read(args::Driver::named(name), &arguments, here)?,
    };
    if invocation.goal() == Goal::AsTyped {
        let is_job = arguments.first().is_some_and(|first| first.begins("-cc1"));
        let clang = toolchain.clang(invocation.driver);
        let clang = if is_job { toolchain.clang_job(Words::new()) } else { clang };
        return Err(clang.command().args(arguments).exec().into());
    }
    if let Some(answer) = args::nvcc::answer(&invocation, &toolchain.settings) {
        return Ok(io::stdout().write_all(answer.as_bytes())?);
    }
    for warning in invocation.warnings(root) {
        eprintln!("{name}: warning: {warning}");
    }
    let runner = Runner::new(&invocation.conduct, &toolchain.settings)?;
    toolchain.check_current()?;
    let build = Build::new(&invocation, &toolchain, &runner)?;
    build.plan()?.carry_out()?;
    toolchain.project.iter().for_each(|project| project.note(build.outputs()));
    Ok(())
}
