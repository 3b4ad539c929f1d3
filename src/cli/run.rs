//! `cuclang run` and `cuclang shell`

use std::ffi::OsString;
use std::io;
use std::os::unix::process::CommandExt;
use std::path::PathBuf;
use std::process::{Command, ExitCode};

use itertools::Itertools;

use super::{Context, cmake};
use crate::base::error::{Error, Result};
use crate::base::platform::Platform;
use crate::base::report;
use crate::output::sandbox::Sandbox;
use crate::output::shell;
use crate::spec::manifest::variable_name;
use crate::toolchain::Environment;

#[derive(clap::Args)]
#[command(after_help = "Example: cuclang run -- clang++ kernel.cu -o kernel")]
pub struct Args {
    #[command(flatten)]
    isolation: Isolation,
    /// The command and its arguments
    #[arg(required = true, trailing_var_arg = true, value_name = "CMD")]
    command: Vec<OsString>,
}

#[derive(clap::Args)]
pub struct Isolation {
    /// See only the toolchain, the project's folder, basic tools and the GPU
    #[arg(long)]
    sandbox: bool,
    /// Let the sandbox use the network
    #[arg(long, requires = "sandbox")]
    network: bool,
    /// Pass a variable into the sandbox
    #[arg(long, value_name = "NAME", requires = "sandbox", value_parser = variable_name)]
    env: Vec<String>,
    /// Let the sandbox read a path; one outside the project keeps its absolute name
    #[arg(long, value_name = "PATH", requires = "sandbox")]
    ro_bind: Vec<PathBuf>,
    /// Let the sandbox read and write a path
    #[arg(long, value_name = "PATH", requires = "sandbox")]
    bind: Vec<PathBuf>,
}

pub fn run(context: &Context, Args { isolation, command }: &Args) -> Result<ExitCode> {
    if isolation.sandbox {
        return sandboxed(context, isolation, command);
    }
    let toolchain = context.toolchain()?;
    context.store.pass_leases_on()?;
    let mut process = Command::new(&command[0]);
    process.args(&command[1..]).envs(Environment::of(&toolchain)?.0);
    if !cmake::configures(command) {
        return Ok(exec(&mut process));
    }
    match cmake::start(&mut process) {
        Ok(child) => cmake::follow(child, &toolchain.root),
        Err(error) => Ok(could_not_run(&process, &error)),
    }
}

pub fn shell(context: &Context, isolation: &Isolation) -> Result<ExitCode> {
    if isolation.sandbox {
        return sandboxed(context, isolation, &["bash".into()]);
    }
    let project = context.project()?;
    let environment = Environment::of(&context.toolchain_of(&project)?)?;
    let mut shell =
        shell::command(&context.store, &project.manifest_path, &context.request(&project)?.name())?;
    context.store.pass_leases_on()?;
    Ok(exec(shell.envs(environment.0)))
}

fn sandboxed(context: &Context, isolation: &Isolation, command: &[OsString]) -> Result<ExitCode> {
    let project = context.project()?;
    let (request, settings) = (context.request(&project)?, &project.manifest.sandbox);
    let lock = context.lock(&project)?;
    let granted =
        settings.env.iter().map(String::as_str).chain(settings.network.then_some("the network")).join(", ");
    if !granted.is_empty() {
        report::status("Passing", format_args!("{granted} into the sandbox, as the manifest asks"));
    }
    Sandbox {
        installer: &context.installer(&project, request, &lock)?,
        system: lock.system(Platform::HOST),
        project: project.dir(),
        settings: [&project.manifest_path, &project.lock_path],
        network: isolation.network || settings.network,
        variables: isolation.env.iter().chain(&settings.env).map(String::as_str).collect(),
        readable: &isolation.ro_bind,
        writable: &isolation.bind,
    }
    .run(command)
}

/// Becomes the command, so that signals, standard input and the exit status are its own.
fn exec(command: &mut Command) -> ExitCode {
    let error = command.exec();
    could_not_run(command, &error)
}

fn could_not_run(command: &Command, error: &io::Error) -> ExitCode {
    let failure = Error::new(format!("could not run `{}`", command.get_program().display())).because(error);
    // The statuses that shells use.
    let (failure, status) = match error.kind() {
        io::ErrorKind::NotFound => (failure.hint(advice(&command.get_program().to_string_lossy())), 127),
        _ => (failure, 126),
    };
    report::error(&failure);
    ExitCode::from(status)
}

fn advice(missing: &str) -> &'static str {
    match missing {
        _ if missing.contains(' ') => "remove the quotes, so that each argument is a word of its own",
        _ if missing.contains('=') => "to set a variable, put `env` before it",
        _ if missing.ends_with(".cu") => "to compile it, put `clang++` before it",
        _ => "check its name; install it, or add it to llvm.tools or [packages] in the manifest",
    }
}
