//! `cuclang completions` and `cuclang man`

use std::path::Path;

use clap::CommandFactory;
use clap_complete::Shell;

use super::{Cli, print};
use crate::base::error::Result;

pub fn completions(shell: Shell) -> Result<()> {
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut Cli::command(), "cuclang", &mut script);
    print(String::from_utf8_lossy(&script))
}

pub fn pages(dir: &Path) -> Result<()> {
    fs_err::create_dir_all(dir)?;
    Ok(clap_mangen::generate_to(Cli::command(), dir)?)
}
