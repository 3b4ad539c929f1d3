//! The command line: one file for each command.

mod bundle;
mod check;
mod cmake;
mod compdb;
mod context;
mod destination;
mod doctor;
mod edit;
mod env;
mod generate;
mod image;
mod init;
mod install;
mod list;
mod lock;
mod manual;
mod matrix;
mod mirror;
mod nix_cache;
mod outdated;
mod prefix;
mod run;
mod search;
mod smoke;
mod store;

use std::fmt::Display;
use std::io::{self, Write};
use std::path::PathBuf;
use std::process::ExitCode;

use clap::error::{ContextKind, ContextValue, ErrorKind};
use clap::{Parser, Subcommand};
use serde::Serialize;

use crate::base::error::{Error, Result};
use crate::base::report;
use crate::spec::manifest::schema;
use crate::toolchain::tree::Compiler;
use context::{Context, Options};

const OTHER_COMMANDS: &str =
    "`run -- CMD` runs any program; see also `lock --update`, `store list` and `store gc`";
const ENVIRONMENT_HELP: &str = "\
Environment:
  CUCLANG_HOME       Where the store and caches live [default: ~/.local/share/cuclang]
  CUCLANG_MIRROR     An address or a folder to fetch all archives from
  CUCLANG_CONFIG     Your mirrors, proxy and tokens [default: ~/.config/cuclang/config.toml]
  CUCLANG_MANIFEST   The default of --manifest
  CUCLANG_TOOLCHAIN  The default of --toolchain";

/// clang as a CUDA compiler: pinned, verified and working
#[derive(Parser)]
#[command(version, after_help = ENVIRONMENT_HELP)]
struct Cli {
    #[command(subcommand)]
    command: Command,
    #[command(flatten)]
    options: Options,
}

#[derive(Subcommand)]
enum Command {
    /// Write a commented cuclang.toml
    Init(init::Args),
    /// Add libraries, tools or packages to the manifest, and lock them
    Add(edit::Additions),
    /// Take them out again
    Remove(edit::Removals),
    /// List what is locked
    List(Report),
    /// Find what can be added
    Search(search::Args),
    /// List the pins that could be newer
    Outdated(Report),
    /// Say whether a combination works, with no download
    Check(check::Args),
    /// Resolve the manifest into cuclang.lock
    Lock(lock::Args),
    /// Fetch, verify and unpack the toolchain
    Install(install::Args),
    /// Compile kernels, run them on the GPU and check their results
    Smoke(smoke::Args),
    /// Run a command in the toolchain
    Run(run::Args),
    /// Start your shell in the toolchain
    Shell(run::Isolation),
    /// Print the toolchain's environment
    Env(env::Args),
    /// Print the toolchain's root folder
    Prefix,
    /// Look at this machine, and say what to do about each problem
    Doctor(doctor::Args),
    /// Turn an nvcc compile_commands.json into one for clang, clangd and clang-tidy
    Compdb(compdb::Args),
    /// Write a ready-to-commit file for another tool
    Generate(generate::Args),
    /// Write the locked archives as a static mirror
    Mirror(mirror::Args),
    /// Build an OCI image of the toolchain, with no daemon
    Image(image::Args),
    /// Pack the toolchain for `install --from`
    Bundle(destination::Destination),
    /// List the manifest's working combinations as a CI matrix
    Matrix(matrix::Args),
    /// Write the toolchain as a Nix binary cache
    NixCache(nix_cache::Args),
    /// List, verify or clean up the store
    Store(store::Args),
    /// Print the manifest's JSON Schema
    Schema,
    /// Print a shell's completions
    Completions { shell: clap_complete::Shell },
    /// Write the manual pages into a folder
    Man { dir: PathBuf },
}

#[derive(clap::Args)]
struct Report {
    /// Print JSON
    #[arg(long)]
    json: bool,
}

impl Command {
    fn serves_either_compiler(&self) -> bool {
        use Command::{Bundle, Env, Image, Install, Prefix, Run, Shell};
        matches!(self, Run(_) | Shell(_) | Env(_) | Prefix | Install(_) | Image(_) | Bundle(_))
    }
}

pub fn main() -> ExitCode {
    let cli = Cli::try_parse().unwrap_or_else(|mut error| {
        if error.kind() == ErrorKind::InvalidSubcommand {
            error.insert(ContextKind::Suggested, ContextValue::StyledStrs(vec![OTHER_COMMANDS.into()]));
        }
        error.exit()
    });
    dispatch(cli).unwrap_or_else(|error| {
        report::error(&error);
        error.exit_status().into()
    })
}

fn dispatch(Cli { command, options }: Cli) -> Result<ExitCode> {
    if options.compiler == Compiler::Nvidia && !command.serves_either_compiler() {
        return Err(Error::bad_request("this command is only for clang").hint("leave out --compiler"));
    }
    let context = &Context::new(options)?;
    match command {
        Command::Init(args) => init::run(context, args)?,
        Command::Add(args) => edit::add(context, &args)?,
        Command::Remove(args) => edit::remove(context, &args)?,
        Command::List(args) => list::run(context, &args)?,
        Command::Search(args) => search::run(context, &args)?,
        Command::Outdated(args) => outdated::run(context, &args)?,
        Command::Schema => print_json(&schema::schema())?,
        Command::Check(args) => check::run(context, args)?,
        Command::Lock(args) => lock::run(context, &args)?,
        Command::Install(args) => install::run(context, args)?,
        Command::Smoke(args) => smoke::run(context, &args)?,
        Command::Run(args) => return run::run(context, &args),
        Command::Env(args) => env::run(context, &args)?,
        Command::Prefix => prefix::run(context)?,
        Command::Doctor(args) => doctor::run(context, &args)?,
        Command::Compdb(args) => compdb::run(context, args)?,
        Command::Generate(args) => generate::run(context, &args)?,
        Command::Mirror(args) => mirror::run(context, &args)?,
        Command::Shell(isolation) => return run::shell(context, &isolation),
        Command::Image(args) => image::run(context, &args)?,
        Command::Bundle(destination) => bundle::run(context, &destination)?,
        Command::Matrix(args) => matrix::run(context, &args)?,
        Command::NixCache(args) => nix_cache::run(context, &args)?,
        Command::Store(args) => store::run(context, &args)?,
        Command::Completions { shell } => manual::completions(shell)?,
        Command::Man { dir } => manual::pages(&dir)?,
    }
    Ok(ExitCode::SUCCESS)
}

/// Writes a result to standard output. A reader that has gone away, like `head`, is no error.
fn print(text: impl Display) -> Result<()> {
    match write!(anstream::stdout(), "{text}") {
        Err(error) if error.kind() != io::ErrorKind::BrokenPipe => Err(error.into()),
        _ => Ok(()),
    }
}

fn print_lines(lines: impl IntoIterator<Item: Display>) -> Result<()> {
    print(lines.into_iter().map(|line| format!("{line}\n")).collect::<String>())
}

fn print_json(value: &impl Serialize) -> Result<()> {
    print(serde_json::to_string_pretty(value).map_err(io::Error::from)? + "\n")
}
