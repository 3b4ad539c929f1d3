//! Bad servers, kills and parallel runs.

use std::fs;
use std::process::Stdio;
use std::thread;
use std::time::Duration;

use itertools::Itertools;

use crate::support::channel::{Channel, noise};
use crate::support::server::{Fault, Server};
use crate::support::{MANIFEST, Project};

fn project() -> (Project, Server) {
    Project::served(MANIFEST, &Channel::minimal())
}

#[track_caller]
fn assert_installs_the_right_bytes(project: &Project) {
    assert!(fs::read(project.prefix().join("bin/clang.real")).unwrap() == noise(300_000));
}

#[test]
fn a_cut_connection_resumes() {
    let (project, server) = project();
    server.inject(&[
        Fault::CutAfter(100_000),
        Fault::Status(503),
        Fault::Status(429),
        Fault::CutAfter(50_000),
    ]);
    assert_installs_the_right_bytes(&project);
    assert_eq!(server.starts(), [0, 100_000, 100_000, 100_000, 150_000]);
}

#[test]
fn a_server_may_ignore_ranges() {
    let (project, server) = project();
    server.inject(&[Fault::CutAfter(100_000), Fault::IgnoreRange]);
    assert_installs_the_right_bytes(&project);
}

#[test]
fn bad_answers_install_nothing_and_a_rerun_succeeds() {
    let cases: [(&[Fault], &str); 6] = [
        (&[Fault::FlipByte], "its SHA-256 is"),
        (&[Fault::Overlong], "longer than the locked"),
        (&[Fault::LoginPage], "it has 26 bytes"),
        (&[Fault::Status(404)], "404 Not Found"),
        (&[Fault::Status(401)], "credentials"),
        (&[Fault::Status(500); 5], "after 5 tries"),
    ];
    for (faults, cause) in cases {
        let (project, server) = project();
        let lock = project.read("cuclang.lock");
        server.inject(faults);
        project.run(["install"]).exits(1, &["could not fetch clang-22 22.1.0", cause, "help:"]);
        project.assert_nothing_installed();
        assert_eq!(project.read("cuclang.lock"), lock);
        assert_installs_the_right_bytes(&project);
    }
}

/// Kills an install once it has stored the first 100,000 bytes, and returns the file that holds them.
fn kill_midway(project: &Project, server: &Server) -> std::path::PathBuf {
    server.inject(&[Fault::StallAfter(100_000)]);
    let mut install = project.cuclang(["install"]).stderr(Stdio::null()).spawn().unwrap();
    let spool = (0..1000).find_map(|_| {
        thread::sleep(Duration::from_millis(20));
        project
            .stored("downloads")
            .into_iter()
            .find(|file| file.metadata().is_ok_and(|file| file.len() == 100_000))
    });
    install.kill().unwrap();
    install.wait().unwrap();
    assert!(project.stored("toolchains").is_empty());
    spool.unwrap()
}

#[test]
fn a_killed_install_resumes() {
    let (project, server) = project();
    kill_midway(&project, &server);
    assert_installs_the_right_bytes(&project);
    assert_eq!(server.starts(), [0, 100_000]);
    assert!(project.stored("staging").is_empty());
}

#[test]
fn a_damaged_partial_download_starts_again() {
    let (project, server) = project();
    fs::write(kill_midway(&project, &server), [7; 100_000]).unwrap();
    assert_installs_the_right_bytes(&project);
    assert_eq!(server.starts(), [0, 100_000, 0]);
}

#[test]
fn parallel_installs_download_each_archive_once() {
    let (project, server) = project();
    let install = |number| {
        let arguments = if number % 2 == 0 {
            vec!["install".to_owned()]
        } else {
            vec!["install".into(), format!("--prefix=copy{number}")]
        };
        project.cuclang(arguments).stderr(Stdio::null()).spawn().unwrap()
    };
    for mut process in (0..16).map(install).collect_vec() {
        assert!(process.wait().unwrap().success());
    }
    assert!(server.archives_requested().iter().all_unique());
    assert_eq!(project.stored("toolchains").len(), 1);
}

#[test]
fn offline_makes_no_request() {
    let (project, server) = project();
    let before = server.requests().len();
    project.run(["install", "--offline"]).exits(1, &["--offline forbids", "help:"]);
    project.run(["lock", "--update", "--offline"]).succeeds();
    assert_eq!(server.requests().len(), before);
    project.assert_nothing_installed();
}

#[test]
fn an_unreachable_mirror_is_named() {
    let (mut project, _server) = project();
    // Bound, so that no other test gets the port, but not listening.
    let socket = tokio::net::TcpSocket::new_v4().unwrap();
    socket.bind("127.0.0.1:0".parse().unwrap()).unwrap();
    project.mirror = format!("http://{}", socket.local_addr().unwrap());
    let lock = project.read("cuclang.lock");
    project.run(["install"]).exits(1, &[&project.mirror, "refused", "CUCLANG_MIRROR"]);
    project.run(["lock", "--update"]).exits(1, &["could not read the channel's index", "CUCLANG_MIRROR"]);
    assert_eq!(project.read("cuclang.lock"), lock);
    project.assert_nothing_installed();
}

#[test]
fn a_stalled_server_is_given_up_and_the_download_resumes() {
    let (project, server) = project();
    server.inject(&[Fault::StallAfter(100_000)]);
    assert_installs_the_right_bytes(&project);
    assert_eq!(server.starts(), [0, 100_000]);
}

#[test]
fn a_login_page_does_not_cost_what_has_arrived() {
    let (project, server) = project();
    server.inject(&[Fault::CutAfter(100_000), Fault::LoginPage]);
    project.run(["install"]).exits(1, &["it has 26 bytes"]);
    assert_installs_the_right_bytes(&project);
    assert_eq!(server.starts(), [0, 100_000, 100_000]);
}

#[test]
fn a_bad_index_is_tried_again_or_reported() {
    let server = Server::start(Channel::minimal().files());
    let project = Project::new(MANIFEST, &server.url);
    server.inject_into("linux-64/repodata.json", &[Fault::LoginPage]);
    project.run(["lock"]).exits(1, &["could not read the channel's index"]);
    server.inject_into("linux-64/repodata.json", &[Fault::Status(429), Fault::Status(500)]);
    project.run(["lock"]).succeeds();
}
