//! `cuclang compdb`

use std::io;
use std::path::PathBuf;

use super::Context;
use crate::base::error::Result;
use crate::base::files;
use crate::output::compdb::Database;

#[derive(clap::Args)]
pub struct Args {
    #[arg(default_value = "compile_commands.json")]
    file: PathBuf,
    /// Write the result here, which may be FILE itself, instead of printing it
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,
}

pub fn run(context: &Context, Args { file, output }: Args) -> Result<()> {
    let database = Database::open(&file)?;
    let root = &context.toolchain()?.root;
    match output {
        Some(path) => files::replace_with(&path, |file| {
            database.translate(root, &*file).and_then(|()| files::sync(file))
        }),
        None => database.translate(root, io::stdout().lock()),
    }
}
