//! Files that an earlier cuclang wrote must open as they are. Those in `tests/formats` never change.

use std::fs;

use crate::support::Project;
use crate::support::channel::noise;

#[test]
fn the_first_manifest_lock_and_bundle_still_install() {
    let path = |name: &str| format!("{}/tests/formats/{name}", env!("CARGO_MANIFEST_DIR"));
    let project = Project::new(&fs::read_to_string(path("small.toml")).unwrap(), "file:///nowhere");
    fs::copy(path("small.lock"), project.dir.join("cuclang.lock")).unwrap();
    project.run(["install", "--locked", "--offline", "--from", &path("small-bundle.tar")]).succeeds();
    assert_eq!(fs::read(project.prefix().join("bin/clang.real")).unwrap(), noise(64));
}
