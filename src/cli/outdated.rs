//! `cuclang outdated`

use super::{Context, Report, print_json, print_lines};
use crate::base::error::Result;
use crate::base::report;
use crate::compat::Combination;
use crate::project::LockPolicy;

pub fn run(context: &Context, &Report { json }: &Report) -> Result<()> {
    let project = context.project()?;
    let newest = project.relock(context.fetcher(), LockPolicy::Update(&[]))?;
    let changes = context.lock(&project)?.changes_to(&newest.lock);
    if json {
        return print_json(&changes);
    }
    print_lines(&changes)?;
    match changes.len() {
        0 => report::status("Current", "every pin is the newest that the manifest allows"),
        count => report::status("Outdated", format_args!("{count} pins; `cuclang lock --update` moves them")),
    }
    let combinations = project.manifest.requests.iter().map(Combination::of);
    let newest = combinations.max_by_key(|combination| (combination.llvm, combination.cuda));
    for release in newest.iter().flat_map(Combination::newer_releases) {
        report::status("Newer", format_args!("than the manifest allows: `cuclang add {release}`"));
    }
    Ok(())
}
