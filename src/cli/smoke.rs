//! `cuclang smoke`

use std::path::PathBuf;

use super::{Context, print, print_json};
use crate::base::error::{Error, Result};
use crate::base::report;
use crate::compat::gpu::Gpus;
use crate::toolchain::smoke::{Build, Report, Suite};

#[derive(clap::Args)]
pub struct Args {
    /// Your own self-checking programs, in place of the built-in ones
    #[arg(value_name = "FILE", conflicts_with = "all")]
    files: Vec<PathBuf>,
    /// Add Thrust, CUB, libcu++, tensor cores, relocatable device code and more
    #[arg(long)]
    all: bool,
    /// Fail if there is no GPU to run on
    #[arg(long, conflicts_with = "emit")]
    require_gpu: bool,
    /// Write the compiled programs here, for another machine to run
    #[arg(long, value_name = "DIR")]
    emit: Option<PathBuf>,
    /// Run programs written by --emit; needs no manifest or toolchain
    #[arg(long, value_name = "DIR", conflicts_with_all = ["emit", "files", "all", "flags"])]
    from: Option<PathBuf>,
    /// Also write the results as JUnit XML
    #[arg(long, value_name = "FILE")]
    junit: Option<PathBuf>,
    /// Print JSON
    #[arg(long)]
    json: bool,
    /// More flags for clang, which follow -O2
    #[arg(last = true)]
    flags: Vec<String>,
}

pub fn run(context: &Context, args: &Args) -> Result<()> {
    let scratch = tempfile::tempdir()?;
    let build = match &args.from {
        Some(dir) => Build::read(dir)?,
        None => {
            let suite = if args.files.is_empty() {
                Suite::built_in(args.all)?
            } else {
                Suite::of_files(&args.files)?
            };
            Build::compile(
                &context.toolchain()?,
                &suite,
                &args.flags,
                args.emit.as_deref().unwrap_or(scratch.path()),
            )?
        }
    };
    let gpus = args.emit.is_none().then(Gpus::find);
    let report = Report::of(&build, gpus.as_ref());
    if args.json { print_json(&report) } else { print(&report) }?;
    if let Some(path) = &args.junit {
        report.write_junit(path, args.require_gpu)?;
    }
    conclude(&report, gpus.as_ref(), args)
}

fn conclude(report: &Report, gpus: Option<&Gpus>, args: &Args) -> Result<()> {
    let failed = format!("{} of {} programs failed", report.failures(), report.programs.len());
    match gpus {
        Some(Gpus::Unusable(problem)) => {
            return Err(problem.explain().context("this machine has a GPU, but CUDA cannot use it"));
        }
        _ if report.failures() > 0 => {
            let obstacle =
                report.driver.and_then(|driver| report.toolchain.needs().obstacle(driver, &driver.gpus[0]));
            return Err(match obstacle {
                Some(obstacle) => obstacle.context(failed),
                None => Error::new(failed)
                    .hint("the report gives each reason; `cuclang doctor` looks at the machine"),
            });
        }
        Some(Gpus::Absent(problem)) if args.require_gpu => {
            return Err(problem.explain().context("this machine has no GPU, and --require-gpu asks for one"));
        }
        Some(Gpus::Absent(_)) => {
            report::warn("this machine has no GPU, so the programs were compiled but not run")
        }
        Some(Gpus::Ready(_)) => report::status("Passed", "on the GPU"),
        None => args.emit.iter().for_each(|dir| {
            report::status(
                "Wrote",
                format_args!("the programs; run them on a GPU with `cuclang smoke --from {}`", dir.display()),
            )
        }),
    }
    Ok(())
}
