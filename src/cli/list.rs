//! `cuclang list`

use indicatif::DecimalBytes;

use super::{Context, Report, print_json, print_lines};
use crate::base::error::Result;
use crate::spec::lock::Archive;

pub fn run(context: &Context, &Report { json }: &Report) -> Result<()> {
    let project = context.project()?;
    let lock = context.lock(&project)?;
    let archives = &context.installers_by_platform(&project, &lock)?[0].plan.locked.archives;
    if json {
        return print_json(archives);
    }
    let width = archives.iter().map(|archive| archive.name.len()).max().unwrap_or_default();
    print_lines(archives.iter().map(|Archive { name, version, size, source, .. }| {
        format!("{:width$}  {version:12}  {:>10}  {source}", &**name, DecimalBytes(*size).to_string())
    }))
}
