//! What packages may hold, and what they may not.

use std::fs;
use std::os::unix::fs::PermissionsExt;

use tar::EntryType;

use crate::support::channel::{Channel, Format, Package};
use crate::support::server::Server;
use crate::support::{MANIFEST, Project};

fn extra() -> Package {
    Package::new("extra", "1.0")
}

fn project_with(package: Package) -> (Project, Server) {
    Project::served(&format!("{MANIFEST}[packages]\nextra = \"1\"\n"), &Channel::minimal().with(package))
}

#[test]
fn every_format_unpacks_read_only_with_its_licence() {
    for format in [Format::Conda, Format::CondaUnsized, Format::TarBz2] {
        let mut package = extra()
            .file("bin/tool", b"program")
            .entry("bin/hard", EntryType::Link, "bin/tool", b"")
            .entry("bin/soft", EntryType::Symlink, "tool", b"");
        package.format = format;
        let (project, _server) = project_with(package);
        let root = project.prefix();
        for name in ["bin/tool", "bin/hard", "bin/soft"] {
            assert_eq!(fs::read(root.join(name)).unwrap(), b"program");
            assert_eq!(root.join(name).metadata().unwrap().permissions().mode() & 0o7777, 0o555);
        }
        assert_eq!(fs::read(root.join("share/licenses/extra/LICENSE")).unwrap(), b"terms");
    }
}

#[test]
fn unsafe_entries_are_refused() {
    let outside = tempfile::tempdir().unwrap();
    let target = outside.path().to_str().unwrap();
    let cases = [
        (extra().file(&format!("../../../../../../../..{target}/x"), b""), "not a safe relative path"),
        (extra().file(&format!("{target}/x"), b""), "not a safe relative path"),
        (extra().entry("lib/x", EntryType::Link, &format!("{target}/x"), b""), "not a safe relative path"),
        (extra().entry("lib/x", EntryType::Char, "", b""), "not a file or a link"),
        (extra().file("lib/x", b"1").file("lib/x", b"2"), "holds lib/x twice"),
    ];
    for (package, cause) in cases {
        let (project, _server) = project_with(package);
        project.run(["install"]).exits(1, &["could not fetch extra", cause]);
        project.assert_nothing_installed();
    }
    assert_eq!(fs::read_dir(outside).unwrap().count(), 0);
}

#[test]
fn links_never_lead_outside() {
    let outside = tempfile::tempdir().unwrap();
    let package = extra()
        .entry("lib/out", EntryType::Symlink, outside.path().to_str().unwrap(), b"")
        .file("lib/out/x", b"inside")
        .entry("lib/top", EntryType::Symlink, "..", b"")
        .entry("lib/above", EntryType::Symlink, "top/..", b"")
        .entry("lib/loop", EntryType::Symlink, "loop", b"");
    let (project, _server) = project_with(package);
    let lib = project.prefix().join("lib");
    assert_eq!(fs::read_dir(outside).unwrap().count(), 0);
    assert!(lib.join("top").is_symlink());
    assert!(["out", "above", "loop"].iter().all(|name| !lib.join(name).is_symlink()));
}

#[test]
fn two_packages_cannot_supply_one_file() {
    let (project, _server) = project_with(extra().file("bin/clang", b""));
    project.run(["install"]).exits(2, &["extra and cuclang both supply bin/clang"]);
    project.assert_nothing_installed();
}

#[test]
fn placeholders_name_each_install_and_scripts_never_run() {
    let package = extra()
        .file_with_placeholder("lib/extra.pc", "prefix=/built/here\n", "/built/here")
        .file_with_placeholder("lib/pkgconfig/extra.pc", "prefix=/built/here\n", "/built/here")
        .file("bin/.extra-post-link.sh", b"#!/bin/sh\ntouch ran\n");
    let (project, _server) = project_with(package);
    project.run(["install", "--prefix", "copy"]).succeeds();
    for root in [project.prefix(), project.dir.join("copy")] {
        assert_eq!(
            fs::read_to_string(root.join("lib/extra.pc")).unwrap(),
            format!("prefix={}\n", root.display())
        );
        assert_eq!(fs::read(root.join("lib/pkgconfig/extra.pc")).unwrap(), b"prefix=${pcfiledir}/../..\n");
        assert!(!root.join("ran").exists() && !project.dir.join("ran").exists());
    }
}
