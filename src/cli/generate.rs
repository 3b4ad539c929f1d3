//! `cuclang generate`

use super::Context;
use crate::base::error::{Error, Result};
use crate::base::files;
use crate::base::report;
use crate::oci::descriptor::reference;
use crate::output::generate::{Glue, Subject};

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
    let mut files =
        args.glue.files(&Subject { manifest: &project.manifest_path, requests: &requests, image: &image })?;
    files.retain(|(path, text)| !fs_err::read(path).is_ok_and(|present| present == text.as_bytes()));
    if let Some((path, _)) = files.iter().find(|(path, _)| path.exists() && !args.force) {
        return Err(Error::new(format!("{} already exists", path.display())).hint("--force replaces it"));
    }
    for (path, text) in files {
        files::replace(&path, text.as_bytes())?;
        report::status("Wrote", path.display());
    }
    report::status("Next", args.glue.next_step());
    Ok(())
}
