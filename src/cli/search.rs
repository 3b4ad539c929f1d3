//! `cuclang search`

use serde::Serialize;

use super::{Context, Report, print_json, print_lines};
use crate::base::error::Result;
use crate::base::report;
use crate::resolve::Resolver;
use crate::spec::catalog::{LIBRARIES, TOOLS};

/// A short word is a part of thousands of names.
const MOST_PACKAGES: usize = 30;

#[derive(clap::Args)]
pub struct Args {
    /// A part of a name
    word: String,
    #[command(flatten)]
    report: Report,
}

#[derive(Serialize)]
struct Found {
    name: String,
    kind: &'static str,
    /// A library or a tool has the version of its CUDA or LLVM.
    version: Option<String>,
}

pub fn run(context: &Context, Args { word, report }: &Args) -> Result<()> {
    let (word, project) = (word.to_lowercase(), context.find_project()?);
    let mut found = Vec::new();
    for (table, kind) in [(LIBRARIES, "library"), (TOOLS, "tool")] {
        let matching = table.iter().filter(|component| component.name.contains(&word));
        found.extend(matching.map(|component| Found { name: component.name.into(), kind, version: None }));
    }
    let channels = project.as_ref().map_or(&[][..], |project| &project.manifest.requests[0].channels);
    let packages = Resolver::new(context.fetcher())?.search(channels, &word, MOST_PACKAGES)?;
    if packages.len() == MOST_PACKAGES {
        report::status("Showing", format_args!("the {MOST_PACKAGES} packages with the shortest names"));
    }
    found.extend(packages.into_iter().map(|(name, version)| Found {
        name,
        kind: "package",
        version: Some(version),
    }));
    if report.json {
        return print_json(&found);
    }
    if found.is_empty() {
        report::status("Found", format_args!("no name with `{word}` in it"));
    }
    print_lines(found.iter().map(|Found { name, kind, version }| {
        format!("{name:32} {kind:8} {}", version.as_deref().unwrap_or_default()).trim_end().to_owned()
    }))
}
