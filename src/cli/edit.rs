//! `cuclang add` and `cuclang remove`

use super::{Context, print_lines};
use crate::base::error::{Error, Result};
use crate::base::report;
use crate::spec::manifest::edit;

#[derive(clap::Args)]
#[command(after_help = "Example: cuclang add nvtx clangd cmake=4 llvm=21")]
pub struct Additions {
    /// A library, a tool or a package; `llvm` or `cuda` with a version sets that
    #[arg(required = true, value_name = "NAME[=VERSION]")]
    names: Vec<String>,
}

#[derive(clap::Args)]
pub struct Removals {
    /// A library, a tool or a package
    #[arg(required = true, value_name = "NAME")]
    names: Vec<String>,
}

pub fn add(context: &Context, Additions { names }: &Additions) -> Result<()> {
    rewrite(context, |text| edit::add(text, names))
}

pub fn remove(context: &Context, Removals { names }: &Removals) -> Result<()> {
    rewrite(context, |text| edit::remove(text, names))
}

fn rewrite(context: &Context, edit: impl FnOnce(&str) -> Result<String>) -> Result<()> {
    if context.options.locked {
        return Err(Error::bad_request("this changes the lock, which --locked forbids"));
    }
    let project = context.project()?;
    print_lines(project.rewrite(context.fetcher(), edit)?)?;
    report::status("Wrote", project.manifest_path.display());
    Ok(())
}
