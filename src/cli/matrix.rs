//! `cuclang matrix`

use serde_json::{Value, json};

use super::{Context, print};
use crate::base::error::Result;
use crate::output::generate;
use crate::spec::manifest::Request;

#[derive(clap::Args)]
pub struct Args {
    #[arg(long, value_enum, default_value_t = Format::Github)]
    format: Format,
    /// The same as --format github
    #[arg(long, conflicts_with = "format")]
    json: bool,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Format {
    /// One line of JSON, for `strategy.matrix`
    Github,
    /// YAML, for a job's `parallel`
    Gitlab,
}

pub fn run(context: &Context, args: &Args) -> Result<()> {
    let project = context.project()?;
    let requests = project.possible_requests()?;
    let entry =
        |request: &&Request| json!({"toolchain": request.name(), "llvm": request.llvm, "cuda": request.cuda});
    match args.format {
        Format::Github => {
            print(format_args!("{}\n", json!({"include": requests.iter().map(entry).collect::<Value>()})))
        }
        Format::Gitlab => {
            print(format_args!("parallel:\n  matrix:\n    - TOOLCHAIN: {}\n", generate::names(&requests)))
        }
    }
}
