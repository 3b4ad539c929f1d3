//! `cuclang compdb`

use std::io;
use std::path::PathBuf;

use super::{Context, print_json};
use crate::base::error::Result;
use crate::base::files;
use crate::output::compdb;

#[derive(clap::Args)]
pub struct Args {
    #[arg(default_value = "compile_commands.json")]
    file: PathBuf,
    /// Write the result here, which may be FILE itself, instead of printing it
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,
}

pub fn run(context: &Context, Args { file, output }: Args) -> Result<()> {
    let mut entries = compdb::read(&file)?;
    let toolchain = context.toolchain()?;
    entries.iter_mut().try_for_each(|entry| entry.translate(&toolchain))?;
    match output {
        Some(path) => files::replace(&path, &serde_json::to_vec_pretty(&entries).map_err(io::Error::from)?),
        None => print_json(&entries),
    }
}
