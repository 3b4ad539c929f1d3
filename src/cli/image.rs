//! `cuclang image`

use std::path::PathBuf;

use itertools::Itertools;

use super::Context;
use super::destination::Destination;
use crate::base::error::Result;
use crate::base::files;
use crate::oci::descriptor::reference;
use crate::output::artifact::{Artifact, Compression, Packing};
use crate::output::image::Builder;

#[derive(clap::Args)]
#[command(
    after_help = "An --output that ends in .tar is an archive for `docker load`; any other is an OCI layout folder."
)]
pub struct Args {
    #[command(flatten)]
    destination: Destination,
    /// Its name in --output [default: localhost/cuclang:TOOLCHAIN]
    #[arg(long, value_name = "REF")]
    tag: Option<String>,
    /// Of the layers; zstd needs Docker 23 or later
    #[arg(long, value_enum, default_value_t = Compression::Gzip)]
    compression: Compression,
    /// Also write its SPDX bill of materials here
    #[arg(long, value_name = "FILE")]
    sbom: Option<PathBuf>,
}

pub fn run(context: &Context, args: &Args) -> Result<()> {
    let project = context.project()?;
    let request = context.request(&project)?;
    let name = args.tag.as_deref().map(reference).transpose()?.or(args.destination.reference()?);
    let name = name.map_or_else(|| reference(&request.image_name()), Ok)?;
    let packing = Packing { compression: args.compression, time: Context::source_date_epoch()? };
    let lock = context.lock(&project)?;
    let builder = Builder { lock: &lock, settings: &project.manifest.image, packing };
    let installers = context.installers_by_platform(&project, &lock)?;
    let image = Artifact::index(installers.iter().map(|installer| builder.build(installer)).try_collect()?);
    if let Some(path) = &args.sbom {
        files::replace(path, builder.sbom(&installers.iter().collect_vec()).as_bytes())?;
    }
    let is_archive =
        args.destination.output.as_ref().is_some_and(|path| path.extension().is_some_and(|end| end == "tar"));
    args.destination.deliver(context, &image, &name, is_archive)
}
