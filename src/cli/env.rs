//! `cuclang env`

use super::{Context, print, print_json};
use crate::error::{Error, Result};
use crate::toolchain::Environment;

#[derive(clap::Args)]
pub struct Args {
    #[arg(long, value_enum, default_value_t = Format::Bash)]
    format: Format,
    /// The same as --format json
    #[arg(long, conflicts_with = "format")]
    json: bool,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Format {
    /// For `eval "$(cuclang env)"`
    Bash,
    Json,
    /// For TensorFlow, XLA and JAX
    Bazelrc,
}

pub fn run(context: &Context, args: &Args) -> Result<()> {
    let toolchain = context.toolchain()?;
    match if args.json { Format::Json } else { args.format } {
        Format::Json => print_json(&Environment::of(&toolchain)?),
        Format::Bazelrc => print(toolchain.bazelrc()?),
        Format::Bash => Environment::of(&toolchain)?.0.iter().try_for_each(|(name, value)| {
            let quoted = shlex::try_quote(value).map_err(|error| Error::foreign(&error))?;
            print(format_args!("export {name}={quoted}\n"))
        }),
    }
}
