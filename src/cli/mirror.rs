//! `cuclang mirror`

use std::path::PathBuf;

use super::Context;
use crate::error::Result;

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
    context.fetcher().mirror(lock.archives(), &args.dir)
}
