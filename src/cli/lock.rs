//! `cuclang lock`

use super::Context;
use crate::base::error::{Error, Result};
use crate::base::report;
use crate::project::LockPolicy;

#[derive(clap::Args)]
pub struct Args {
    /// Move every pin to the newest version that the manifest allows
    #[arg(long, conflicts_with = "check")]
    update: bool,
    /// Only check that the lock matches the manifest
    #[arg(long)]
    check: bool,
}

pub fn run(context: &Context, args: &Args) -> Result<()> {
    let policy = match (args.update, args.check || context.options.locked) {
        (true, true) => return Err(Error::bad_request("--update changes the lock, which --locked forbids")),
        (true, false) => LockPolicy::Update,
        (false, true) => LockPolicy::Locked,
        (false, false) => LockPolicy::Refresh,
    };
    let project = context.project()?;
    project.lock(context.fetcher(), policy)?;
    report::status("Ready", format_args!("{} matches the manifest", project.lock_path.display()));
    Ok(())
}
