//! `cuclang lock`

use super::{Context, print_lines};
use crate::base::error::{Error, Result};
use crate::base::report;
use crate::project::LockPolicy;
use crate::spec::lock::Lock;

#[derive(clap::Args)]
pub struct Args {
    /// Move these pins, or else all, to the newest version that the manifest allows
    #[arg(long, conflicts_with = "check", num_args = 0.., value_name = "NAME")]
    update: Option<Vec<String>>,
    /// Only check that the lock matches the manifest
    #[arg(long)]
    check: bool,
}

pub fn run(context: &Context, args: &Args) -> Result<()> {
    let policy = match (&args.update, args.check || context.options.locked) {
        (Some(_), true) => {
            return Err(Error::bad_request("--update changes the lock, which --locked forbids"));
        }
        (Some(names), false) => LockPolicy::Update(names),
        (None, true) => LockPolicy::Locked,
        (None, false) => LockPolicy::Refresh,
    };
    let project = context.project()?;
    // An update is the way out of a damaged lock.
    let old = Lock::read(&project.lock_path).unwrap_or_default();
    print_lines(old.changes_to(&project.lock(context.fetcher(), policy)?))?;
    report::status("Ready", format_args!("{} matches the manifest", project.lock_path.display()));
    Ok(())
}
