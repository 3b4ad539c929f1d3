//! `cuclang generate`

use super::Context;
use crate::descriptor::reference;
use crate::error::{Error, Result};
use crate::generate::{Glue, Subject};
use crate::{files, report};

#[derive(clap::Args)]
#[command(arg_required_else_help = true)]
pub struct Args {
    /// The tool to write files for
    #[arg(value_enum, value_name = "KIND")]
    glue: Glue,
    /// The image to name [default: localhost/cuclang:TOOLCHAIN]
    #[arg(long, value_name = "REF")]
    image: Option<String>,
    /// Replace a file that differs
    #[arg(long)]
    force: bool,
}

pub fn run(context: &Context, args: &Args) -> Result<()> {
    let project = context.project()?;
    let is_for_all = matches!(args.glue, Glue::Github | Glue::Gitlab) && context.options.toolchain.is_none();
    let requests = if is_for_all { project.possible_requests()? } else { vec![context.request(&project)?] };
    let image = reference(&args.image.clone().unwrap_or(requests[0].image_name()))?.whole();
    // These read the lock, and may not make it.
    if matches!(args.glue, Glue::Github | Glue::Gitlab | Glue::Nix) {
        context.lock(&project)?;
    }
    let files =
        args.glue.files(&Subject { manifest: &project.manifest_path, requests: &requests, image: &image })?;
    for (path, text) in &files {
        if !args.force && path.exists() && fs_err::read(path)? != text.as_bytes() {
            return Err(Error::new(format!("{} already exists", path.display())).hint("--force replaces it"));
        }
    }
    for (path, text) in files {
        files::replace(&path, text.as_bytes())?;
        report::status("Wrote", path.display());
    }
    report::status("Next", args.glue.next_step());
    Ok(())
}
