//! `cuclang install`

use std::path::{Path, PathBuf};

use super::Context;
use crate::base::digest::OciDigest;
use crate::base::error::{Error, Result};
use crate::base::platform::Platform;
use crate::base::report;
use crate::oci::descriptor::reference;
use crate::oci::registry::{Access, Repository};
use crate::output::artifact::Archive;
use crate::output::bundle;
use crate::toolchain::Installer;

#[derive(clap::Args)]
pub struct Args {
    /// Write an independent copy into this new or empty folder
    #[arg(long, value_name = "DIR")]
    prefix: Option<PathBuf>,
    /// Take the files from `cuclang bundle`: FILE, FILE@DIGEST, or a registry's NAME@DIGEST
    #[arg(long, value_name = "BUNDLE")]
    from: Option<PathBuf>,
    /// Give the copy its own glibc, for hosts with no standard loader, such as NixOS
    #[arg(long, requires = "prefix")]
    own_loader: bool,
}

pub fn run(context: &Context, Args { prefix, from, own_loader }: Args) -> Result<()> {
    let project = context.project()?;
    let requests = match (&prefix, &from, &context.options.toolchain) {
        (None, None, None) => project.possible_requests()?,
        _ => vec![context.request(&project)?],
    };
    let lock = context.lock(&project)?;
    for request in requests {
        let installer = context.installer(&project, request, &lock)?;
        if let Some(source) = &from {
            unpack_bundle(context, source, &installer)
                .map_err(|error| error.context("could not install from the bundle"))?;
        }
        let toolchain = match &prefix {
            Some(prefix) => installer.in_prefix(prefix, own_loader.then(|| lock.system(Platform::HOST)))?,
            None => installer.in_store()?,
        };
        report::status("Ready", format_args!("{} is at {}", request.name(), toolchain.root.display()));
    }
    Ok(())
}

fn unpack_bundle(context: &Context, source: &Path, installer: &Installer) -> Result<()> {
    let named = source.to_str().and_then(|text| text.rsplit_once('@'));
    let named =
        named.and_then(|(file, digest)| Some((Path::new(file), Some(digest.parse::<OciDigest>().ok()?))));
    if let (file, digest) = named.unwrap_or((source, None))
        && file.exists()
    {
        let archive = Archive::open(file)?;
        let root = archive.root()?;
        if digest.is_some_and(|digest| digest != root.digest) {
            return Err(Error::new(format!("its digest is {}, not the one given", root.digest)));
        }
        return bundle::unpack(&archive, root, installer);
    }
    // The lock cannot vouch for pruned files, so the digest must.
    let pinned = reference(&source.to_string_lossy())
        .ok()
        .filter(|name| name.digest().is_some())
        .ok_or_else(|| {
            Error::bad_request("--from names no file that exists, and no registry's bundle by digest")
                .hint("give a path, or the NAME@sha256:... that `cuclang bundle --push` prints")
        })?;
    let repository = Repository::new(context.fetcher().network, &pinned, Access::Pull);
    bundle::unpack(&repository, repository.resolve()?, installer)
}
