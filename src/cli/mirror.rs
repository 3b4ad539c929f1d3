//! `cuclang mirror`

use std::path::PathBuf;

use indicatif::DecimalBytes;
use url::Url;

use super::Context;
use crate::base::error::{Error, Result};
use crate::base::report;
use crate::fetch::mirror;

#[derive(clap::Args)]
pub struct Args {
    /// The folder to write; it may hold other projects' archives already
    dir: PathBuf,
}

pub fn run(context: &Context, Args { dir }: &Args) -> Result<()> {
    let dir = match dir.to_str().filter(|text| text.contains("://")).map(Url::parse) {
        None => dir.clone(),
        Some(url) => {
            url.ok().filter(|url| url.scheme() == "file").and_then(|url| url.to_file_path().ok()).ok_or_else(
                || {
                    Error::bad_request("a mirror is written into a folder")
                        .hint("name one, then copy it to your server")
                },
            )?
        }
    };
    let project = context.project()?;
    let chosen = context.options.toolchain.as_deref().map(|name| project.select(Some(name))).transpose()?;
    let mut lock = context.lock(&project)?;
    lock.toolchains.retain(|locked| chosen.is_none_or(|request| request.name() == locked.name));
    let size = DecimalBytes(mirror::write(context.fetcher(), lock, &dir)?);
    report::status(
        "Mirrored",
        format_args!("{size}; use it with CUCLANG_MIRROR={}", fs_err::canonicalize(dir)?.display()),
    );
    Ok(())
}
