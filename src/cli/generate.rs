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
    /// Where cuclang's release is served; the files pin it by digest
    #[arg(long, value_name = "URL", env = "CUCLANG_RELEASE", hide_env_values = true)]
    release: Option<String>,
    /// The image to run in. For a dev container, Kubernetes or a Containerfile, one from `cuclang image`
    #[arg(long, value_name = "REF")]
    image: Option<String>,
    /// Replace a file that differs
    #[arg(long)]
    force: bool,
}

pub fn run(context: &Context, args: &Args) -> Result<()> {
    let project = context.project()?;
    let is_for_all = args.glue.is_ci() && context.options.toolchain.is_none();
    let requests = if is_for_all { project.possible_requests()? } else { vec![context.request(&project)?] };
    let image = args.image.as_deref().map(reference).transpose()?.map(|image| image.whole());
    // The others read the lock, and may not make it.
    if !matches!(args.glue, Glue::Containerfile | Glue::Direnv | Glue::Clangd) {
        context.lock(&project)?;
    }
    let mut files = args.glue.files(&Subject {
        manifest: &project.manifest_path,
        requests: &requests,
        image: image.as_deref(),
        release: args.release.as_deref().filter(|address| !address.is_empty()),
        network: context.fetcher().network,
    })?;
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
