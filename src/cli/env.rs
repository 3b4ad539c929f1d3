//! `cuclang env`

use std::path::PathBuf;

use super::{Context, print, print_json};
use crate::base::error::Result;
use crate::toolchain::{Environment, Syntax, Toolchain};

#[derive(clap::Args)]
pub struct Args {
    /// The syntax to print
    #[arg(long, alias = "shell", value_enum, default_value_t = Format::Bash)]
    format: Format,
    /// The same as --format json
    #[arg(long, conflicts_with = "format")]
    json: bool,
    /// Describe the copy that `install --prefix` wrote here; needs no manifest
    #[arg(long, value_name = "DIR")]
    prefix: Option<PathBuf>,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Format {
    /// For `eval "$(cuclang env)"`
    Bash,
    Zsh,
    /// For `cuclang env --format fish | source`
    Fish,
    Json,
    /// To append to $GITHUB_ENV
    Github,
    /// For TensorFlow, XLA and JAX
    Bazelrc,
}

pub fn run(context: &Context, args: &Args) -> Result<()> {
    let toolchain = args.prefix.as_deref().map_or_else(|| context.toolchain(), Toolchain::at)?;
    let syntax = match if args.json { Format::Json } else { args.format } {
        Format::Json => return print_json(&Environment::of(&toolchain)?),
        Format::Bazelrc => return print(toolchain.bazelrc()?),
        Format::Bash | Format::Zsh => Syntax::Posix,
        Format::Fish => Syntax::Fish,
        Format::Github => Syntax::Github,
    };
    print(Environment::of(&toolchain)?.export(syntax)?)
}
