//! `cuclang mirror`

use std::path::PathBuf;

use indicatif::DecimalBytes;

use super::Context;
use crate::error::Result;
use crate::{mirror, report};

#[derive(clap::Args)]
pub struct Args {
    /// The folder to serve, or to name in CUCLANG_MIRROR as file://
    dir: PathBuf,
}

pub fn run(context: &Context, args: &Args) -> Result<()> {
    let project = context.project()?;
    let chosen = context.options.toolchain.as_deref().map(|name| project.select(Some(name))).transpose()?;
    let mut lock = context.lock(&project)?;
    lock.toolchains.retain(|locked| chosen.is_none_or(|request| request.name() == locked.name));
    let (count, size) = (lock.archives().len(), lock.archives().iter().map(|archive| archive.size).sum());
    mirror::write(context.fetcher(), lock, &args.dir)?;
    report::status(
        "Mirrored",
        format_args!("{count} archives, {}, in {}", DecimalBytes(size), args.dir.display()),
    );
    Ok(())
}
