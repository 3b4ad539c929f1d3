//! Runs the commands of the manual's pages, as a new user would.

use std::fs;

use super::projects::Site;
use super::{COMPONENTS, DEFAULT, project, repository};
use crate::support::release::SERVER;

fn commands(page: &str) -> String {
    let text = fs::read_to_string(repository().join("docs").join(page)).unwrap();
    text.split("```").filter_map(|block| block.strip_prefix("sh\n")).collect()
}

#[test]
fn the_tutorial_and_then_debugging() {
    drop(project(COMPONENTS));
    let mut site = Site::new(DEFAULT);
    // It resolves, and the tests' mirror has no index.
    site.0.mirror = std::env::var("CUCLANG_MIRROR").unwrap_or_default();
    let script = format!("rm cuclang.*; export CUCLANG_RELEASE={}\n{}", SERVER.url, commands("tutorial.md"));
    site.shell(&script).exits(0, &["100% tests passed"]);
    assert!(site.0.holds(".github/workflows/cuclang.yml", "ctest"));
    site.shell(&commands("debugging.md")).exits(0, &["Function _Z6squarePi"]);
    assert!(
        site.0.holds("square-checked", "AddressSanitizer")
            && site.0.holds("square.ptx", ".entry _Z6squarePi")
    );
}

#[test]
fn each_message_under_troubleshooting_is_one_of_cuclangs() {
    let files =
        ["src", "crates/cc/src", "containers"].map(|dir| walkdir::WalkDir::new(repository().join(dir)));
    let sources: String = files
        .into_iter()
        .flatten()
        .filter_map(|file| fs::read_to_string(file.unwrap().path()).ok())
        .collect();
    let page = fs::read_to_string(repository().join("docs/troubleshooting.md")).unwrap();
    let messages: Vec<_> =
        page.lines().filter_map(|row| row.strip_prefix("| `")?.split('|').next()).collect();
    let unknown: Vec<_> =
        messages.iter().filter(|it| !sources.contains(it.trim_matches(['`', ' ']))).collect();
    assert!(messages.len() > 10 && unknown.is_empty(), "{unknown:?}");
}
