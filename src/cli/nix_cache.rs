//! `cuclang nix-cache`

use std::path::PathBuf;

use super::{Context, print};
use crate::base::error::Result;
use crate::output::nix;

#[derive(clap::Args)]
pub struct Args {
    /// The folder to serve, or to name as file://; it may hold other paths already
    dir: PathBuf,
}

pub fn run(context: &Context, args: &Args) -> Result<()> {
    let project = context.project()?;
    let lock = context.lock(&project)?;
    context.installers_by_platform(&project, &lock)?.iter().try_for_each(|installer| {
        let path = nix::write_cache(installer, lock.system(installer.plan.locked.platform), &args.dir)?;
        print(format_args!("{path}\n"))
    })
}
