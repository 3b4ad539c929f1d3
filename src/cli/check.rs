//! `cuclang check`

use std::collections::BTreeSet;
use std::fmt;

use itertools::Itertools;
use serde::Serialize;

use super::init::Choice;
use super::{Context, print, print_json};
use crate::base::error::{Error, Result};
use crate::base::report::{self, DOUBTFUL, GOOD};
use crate::base::version::Version;
use crate::compat::{Combination, Verdict};
use crate::spec::arch::Arch;
use crate::spec::manifest::Request;

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    choice: Choice,
    /// The driver that programs must run on, such as 550 or 550.54.14
    #[arg(long, value_name = "V")]
    driver: Option<Version>,
    /// Say what each fix is for
    #[arg(short, long)]
    verbose: bool,
    /// Print JSON
    #[arg(long)]
    json: bool,
}

#[derive(Serialize)]
struct Answer {
    name: String,
    llvm: u32,
    cuda: Version,
    archs: BTreeSet<Arch>,
    works: bool,
    #[serde(skip)]
    verbose: bool,
    #[serde(flatten)]
    verdict: Option<Verdict>,
    #[serde(skip_serializing_if = "Option::is_none")]
    reason: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    nearest: Option<String>,
}

pub fn run(context: &Context, args: Args) -> Result<()> {
    let requests = match (context.find_project()?, &context.options.toolchain) {
        (Some(project), Some(name)) => vec![project.manifest.select(Some(name))?.clone()],
        (Some(project), None) => project.manifest.requests,
        (None, _) => {
            report::status("Checking", "with no manifest, so what you leave out has a default");
            vec![Request::default()]
        }
    };
    if args.driver.as_ref().is_some_and(|driver| driver.major() < 100) {
        return Err(Error::bad_request("--driver looks like a version of CUDA")
            .hint("give nvidia-smi's \"Driver Version\", such as 550"));
    }
    for missing in requests[0].missing_folders() {
        report::warn(format_args!("{missing}, so only a copy in the store or a bundle can serve"));
    }
    let mut refusals = Vec::new();
    let mut answer = |request: Request| {
        let asked = Combination { driver: args.driver.clone(), ..Combination::of(&request) };
        let checked = asked.check();
        let refusal = checked.as_ref().err();
        Answer {
            name: request.name(),
            llvm: asked.llvm,
            cuda: asked.cuda.into(),
            archs: asked.archs,
            verbose: args.verbose,
            works: checked.is_ok(),
            reason: refusal.map(Error::chain),
            nearest: refusal.and_then(Error::advice).map(str::to_owned),
            verdict: checked.map_err(|refusal| refusals.push(refusal)).ok(),
        }
    };
    let answers = requests
        .into_iter()
        .map(|request| args.choice.over(request))
        .unique_by(Request::name)
        .map(&mut answer)
        .collect_vec();
    if args.json {
        print_json(&answers)?;
    } else {
        print(answers.iter().filter(|answer| answer.works).format("\n"))?;
    }
    for answer in &answers {
        let ptx_driver =
            answer.verdict.as_ref().and_then(|verdict| verdict.ptx_driver?.parse::<Version>().ok());
        if let (Some(driver), Some(needed)) = (&args.driver, ptx_driver)
            && driver.major() < needed.major()
        {
            report::warn(format_args!(
                "{}: driver {driver} cannot compile its PTX, so cuda.archs must list every GPU in use",
                answer.name
            ));
        }
    }
    report::all_but_last(refusals)
}

impl fmt::Display for Answer {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Some(verdict) = &self.verdict else { return Ok(()) };
        write!(f, "LLVM {} with CUDA {} for {}: ", self.llvm, self.cuda, self.archs.iter().format(", "))?;
        if verdict.untested.is_empty() {
            writeln!(f, "{GOOD}works{GOOD:#}, tested")?;
        } else {
            writeln!(
                f,
                "{DOUBTFUL}untested{DOUBTFUL:#}; only real compiles can vouch for {}",
                verdict.untested.join(" and ")
            )?;
        }
        writeln!(f, "  C++ library  libstdc++ {}", verdict.libstdcxx)?;
        if let Some(driver) = verdict.driver {
            let for_ptx =
                verdict.ptx_driver.map(|driver| format!("; {driver} or later on GPUs that are not listed"));
            writeln!(f, "  driver       {driver} or later{}", for_ptx.unwrap_or_default())?;
        }
        if !self.verbose {
            return writeln!(
                f,
                "  fixes        {}, applied for you; --verbose lists them",
                verdict.fixes.len()
            );
        }
        verdict.fixes.iter().try_for_each(|fix| writeln!(f, "  fix          {}: {}", fix.name, fix.reason))
    }
}
