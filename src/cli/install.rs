//! `cuclang install`

use std::path::PathBuf;

use super::Context;
use crate::error::Result;

#[derive(clap::Args)]
pub struct Args {
    /// Write an independent copy into this new or empty folder
    #[arg(long, value_name = "DIR")]
    prefix: Option<PathBuf>,
}

pub fn run(context: &Context, Args { prefix }: Args) -> Result<()> {
    let project = context.project()?;
    let requests = match (&prefix, &context.options.toolchain) {
        (None, None) => project.possible_requests()?,
        _ => vec![context.request(&project)?],
    };
    let lock = context.lock(&project)?;
    for request in requests {
        let installer = context.installer(request, &lock)?;
        match &prefix {
            Some(prefix) => installer.into_prefix(prefix)?,
            None => installer.into_store()?,
        };
    }
    Ok(())
}
