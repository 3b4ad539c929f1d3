//! The ways to get cuclang, and the files that pin it.

use std::fs;
use std::process::Command;

use crate::support::channel::Channel;
use crate::support::release::{FILES, SERVER};
use crate::support::server::{Fault, Server};
use crate::support::{Finish, MANIFEST, Project};

const ARCHIVE: &str = concat!("cuclang-", env!("CARGO_PKG_VERSION"), "-x86_64-linux.tar.gz");

#[test]
fn the_script_installs_only_the_released_bytes() {
    let (project, server) = (Project::new("", ""), Server::of_folder(&FILES));
    let install = || {
        let mut script = Command::new("sh");
        script.arg(FILES.join("install.sh")).env("HOME", &project.dir).env("CUCLANG_RELEASE", &server.url);
        script.finish()
    };
    install().exits(0, &["not on your PATH"]);
    server.inject_into(ARCHIVE, &[Fault::FlipByte, Fault::Status(404)]);
    install().exits(1, &["does not have the digest"]);
    install().exits(1, &["could not download"]);
    let folder = project.dir.join(".local/bin");
    assert_eq!(fs::read_dir(&folder).unwrap().count(), 1);
    Command::new(folder.join("cuclang")).arg("--version").finish().exits(0, &[env!("CARGO_PKG_VERSION")]);
}

#[test]
fn pip_installs_the_wheel() {
    let scratch = tempfile::tempdir().unwrap();
    let script =
        "python3 -m venv v; v/bin/pip install --no-index --find-links \"$0\" cuclang; v/bin/cuclang check";
    Command::new("sh")
        .args(["-ec", script])
        .arg(&*FILES)
        .current_dir(&scratch)
        .finish()
        .exits(0, &["LLVM 22"]);
}

#[test]
fn a_generated_file_needs_a_public_release_of_this_version_and_the_jobs_tools() {
    let (project, channel) = Project::served(MANIFEST, &Channel::minimal());
    let generate = |address: &str| project.run(["generate", "github", "--release", address]);
    generate(&channel.url).exits(1, &["has no release of cuclang"]);
    let refused = generate(&SERVER.url.replace("//", "//me:marker@")).exits(2, &["no password"]);
    assert!(!refused.stderr.contains("marker"));
    project.write("CMakeLists.txt", "");
    generate(&SERVER.url).exits(2, &["cuclang add cmake"]);
    assert!(!project.dir.join(".github").exists());
}
