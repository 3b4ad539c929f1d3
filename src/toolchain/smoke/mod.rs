//! Proves a toolchain: compiles self-checking programs, and runs them on the GPU.

mod build;
mod junit;
mod program;
mod run;

use std::fmt;

use serde::Serialize;

use crate::base::error::{Error, Result};
use crate::base::report;
use crate::compat::gpu::{Driver, Gpus};
use crate::toolchain::Toolchain;
use crate::toolchain::tree::{Description, Plan};

pub use build::Build;
pub use program::{Suite, sources};

#[derive(Serialize)]
pub struct Report<'a> {
    pub toolchain: &'a Description,
    pub driver: Option<&'a Driver>,
    pub programs: Vec<Checked>,
}

#[derive(Serialize)]
pub struct Checked {
    pub name: String,
    #[serde(flatten)]
    pub outcome: Outcome,
}

#[derive(Serialize)]
#[serde(tag = "outcome", rename_all = "kebab-case")]
pub enum Outcome {
    /// It ran on the GPU and its results were right.
    Passed,
    /// It compiled, and was not run.
    Compiled,
    Failed {
        reason: String,
    },
}

impl<'a> Report<'a> {
    /// Runs the programs that compiled, if `gpus` has one to run them on.
    pub fn of(build: &'a Build, gpus: Option<&'a Gpus>) -> Self {
        let driver = gpus.and_then(Gpus::driver);
        let check = |program: &build::Built| Checked {
            name: program.name.to_string(),
            outcome: match (&program.failure, gpus) {
                (Some(reason), _) => Outcome::Failed { reason: reason.clone() },
                (None, Some(Gpus::Ready(_))) => run::run(&build.dir.join(&program.name)),
                (None, Some(Gpus::Unusable(problem))) => {
                    Outcome::Failed { reason: format!("not run: {}", problem.explain()) }
                }
                (None, _) => Outcome::Compiled,
            },
        };
        Self { toolchain: &build.toolchain, driver, programs: build.programs.iter().map(check).collect() }
    }

    pub fn failures(&self) -> usize {
        self.programs.iter().filter(|program| matches!(program.outcome, Outcome::Failed { .. })).count()
    }
}

impl fmt::Display for Report<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        use itertools::Itertools;
        use report::{BAD, DOUBTFUL, GOOD};
        writeln!(
            f,
            "compiler  clang {}, for {}",
            self.toolchain.llvm,
            self.toolchain.archs.iter().format(", ")
        )?;
        writeln!(f, "toolkit   CUDA {}", self.toolchain.cuda)?;
        match self.driver {
            Some(driver) => {
                writeln!(f, "GPU       {} ({})", driver.gpus[0].name, driver.gpus[0].arch)?;
                writeln!(f, "driver    {}\n", driver.describe())?;
            }
            None => writeln!(f, "GPU       none in use\n")?,
        }
        for Checked { name, outcome } in &self.programs {
            match outcome {
                Outcome::Passed => writeln!(f, "{GOOD}passed{GOOD:#}    {name}")?,
                Outcome::Compiled => writeln!(f, "{DOUBTFUL}compiled{DOUBTFUL:#}  {name} (not run)")?,
                Outcome::Failed { reason } => {
                    writeln!(f, "{BAD}FAILED{BAD:#}    {name}")?;
                    reason.lines().try_for_each(|line| writeln!(f, "          {line}"))?;
                }
            }
        }
        Ok(())
    }
}

/// Lets a toolchain that the tables do not cover be installed only if every program compiles.
pub fn probe_untested(toolchain: &Toolchain, plan: &Plan) -> Result<()> {
    if plan.verdict.untested.is_empty() {
        return Ok(());
    }
    let untested = plan.verdict.untested.join(" and ");
    // Installing must be safe in a project that has just been cloned.
    if plan.locked.archives.iter().any(|archive| archive.source.is_the_projects()) {
        report::warn(format_args!(
            "{untested} is untested, and an install runs no program of the project's own; `cuclang smoke --all` does"
        ));
        return Ok(());
    }
    report::status("Probing", format_args!("the untested {untested} by real compiles"));
    let scratch = tempfile::tempdir()?;
    let build = Build::compile(toolchain, &Suite::built_in(true)?, &[], scratch.path())?;
    match build.programs.into_iter().find_map(|program| Some((program.name, program.failure?))) {
        None => Ok(()),
        Some((name, reason)) => {
            Err(Error::new(format!("the untested {untested} cannot build the program `{name}`"))
                .because(reason)
                .hint("nothing was installed; choose versions that `cuclang check` calls tested"))
        }
    }
}
