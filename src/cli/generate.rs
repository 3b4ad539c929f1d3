//! `cuclang generate`

use super::Context;
use crate::error::{Error, Result};
use crate::generate::Glue;
use crate::{files, report};

#[derive(clap::Args)]
pub struct Args {
    #[arg(value_enum)]
    glue: Glue,
    /// Replace a file that differs
    #[arg(long)]
    force: bool,
}

pub fn run(context: &Context, args: &Args) -> Result<()> {
    let project = context.project()?;
    let (name, text) = args.glue.file(context.request(&project)?);
    let path = project.lock_path.with_file_name(name);
    if !args.force && path.exists() && fs_err::read(&path)? != text.as_bytes() {
        return Err(Error::new(format!("{} already exists", path.display())).hint("--force replaces it"));
    }
    files::replace(&path, text.as_bytes())?;
    report::status("Wrote", path.display());
    Ok(())
}
