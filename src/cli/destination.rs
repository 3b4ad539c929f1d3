//! Where `image` and `bundle` put their result.

use std::path::PathBuf;

use clap::builder::{PathBufValueParser, TypedValueParser};
use indicatif::DecimalBytes;
use serde_json::json;

use super::{Context, print, print_json};
use crate::base::error::{Error, Result};
use crate::base::report;
use crate::oci::descriptor::{Reference, reference};
use crate::oci::registry::{Access, Repository};
use crate::output::artifact::Artifact;
use crate::store::archive::Format;

const TERMS: &str = "this holds NVIDIA's CUDA tools, whose licence restricts passing them on; \
                     keep the repository private, and see share/licenses";

#[derive(clap::Args)]
#[command(group = clap::ArgGroup::new("destination").required(true).multiple(true))]
pub struct Destination {
    /// Write it here
    #[arg(short, long, value_name = "PATH", group = "destination")]
    #[arg(value_parser = PathBufValueParser::new().try_map(uncompressed))]
    pub output: Option<PathBuf>,
    /// Push it to a registry, such as registry.example/team/ci:cuda
    #[arg(long, value_name = "REF", group = "destination")]
    push: Option<String>,
    /// Print JSON
    #[arg(long)]
    json: bool,
}

impl Destination {
    /// Parsed here, since clap would print a mistyped name with any password in it.
    pub fn reference(&self) -> Result<Option<Reference>> {
        match self.push.as_deref().map(reference).transpose()? {
            Some(named) if named.digest().is_some() => {
                Err(Error::bad_request("--push takes a tag, not a digest"))
            }
            named => Ok(named),
        }
    }

    /// Prints the digest, after the repository's name if it was pushed.
    pub fn deliver(
        &self,
        context: &Context,
        artifact: &Artifact,
        name: &Reference,
        as_archive: bool,
    ) -> Result<()> {
        let (digest, size) = (artifact.root.descriptor.digest, artifact.size());
        if let Some(path) = &self.output {
            if as_archive { artifact.write_archive(path, name) } else { artifact.write_folder(path, name) }?;
            let form = if as_archive { "archive" } else { "folder" };
            report::status(
                "Wrote",
                format_args!("{} ({}) to the {form} {}", name.whole(), DecimalBytes(size), path.display()),
            );
        }
        let mut result = digest.to_string();
        if let Some(reference) = self.reference()? {
            report::warn(TERMS);
            artifact.push(&Repository::new(context.fetcher().network, &reference, Access::Push))?;
            report::status("Pushed", format_args!("{} ({})", reference.whole(), DecimalBytes(size)));
            result = reference.clone_with_digest(result).whole();
        }
        if self.json {
            return print_json(&json!({"digest": digest, "size": size, "reference": result}));
        }
        print(format_args!("{result}\n"))
    }
}

fn uncompressed(path: PathBuf) -> Result<PathBuf, &'static str> {
    match Format::of(&path.to_string_lossy()) {
        None | Some(Format::Plain) => Ok(path),
        Some(_) => Err("name a .tar file; its layers are compressed already"),
    }
}
