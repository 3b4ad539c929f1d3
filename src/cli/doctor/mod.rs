//! `cuclang doctor`

mod checks;

use itertools::Itertools;

use super::{Context, print, print_json};
use crate::base::error::{Error, Result};
use checks::Level;

#[derive(clap::Args)]
pub struct Args {
    /// Print JSON
    #[arg(long)]
    json: bool,
}

pub fn run(context: &Context, args: &Args) -> Result<()> {
    let project = context.find_project()?;
    let requests = match (&project, context.options.toolchain.as_deref()) {
        (Some(project), None) => project.manifest.requests.iter().collect(),
        (Some(project), name) => vec![project.manifest.select(name)?],
        (None, _) => Vec::new(),
    };
    let findings = checks::examine(context.fetcher(), &requests);
    if args.json { print_json(&findings) } else { print(findings.iter().format("")) }?;
    match findings.iter().filter(|finding| finding.level == Level::Problem).count() {
        0 => Ok(()),
        1 => Err(Error::new("found a problem")),
        count => Err(Error::new(format!("found {count} problems"))),
    }
}
