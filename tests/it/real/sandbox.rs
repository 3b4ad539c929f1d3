//! The sandbox, as a user who is not root.

use std::fs;
use std::io::{Read, Write};
use std::process::{Command, Stdio};

use rustix::process::{Pid, Signal, kill_process};

use super::{COMPONENTS, DEFAULT, project, repository};
use crate::support::{Finish, Finished, Project};

fn sandboxed(project: &Project, options: &str, script: &str) -> Finished {
    // That user cannot fill the shared store.
    project.run(["run", "--sandbox", "--", "true"]).succeeds();
    let mut shell =
        project.as_another_user(&format!("exec $0 run --sandbox {options} -- sh -ec \"$SCRIPT\""));
    shell.env("SCRIPT", script).env("SECRET", "marker").finish()
}

#[test]
fn a_cmake_project_builds_the_same_in_two_folders() {
    let build = || {
        let project = project(COMPONENTS);
        // Debug information holds the times of the sources, so these are kept.
        Command::new("cp")
            .arg("-aT")
            .arg(repository().join("tests/recipes"))
            .arg(&project.dir)
            .finish()
            .succeeds();
        sandboxed(
            &project,
            "",
            "cmake -B build -G Ninja -DCMAKE_CUDA_FLAGS=-g; cmake --build build --target app",
        )
        .succeeds();
        assert!(project.holds("build/app", ".text._Z5applyPi"));
        fs::read(project.dir.join("build/app")).unwrap()
    };
    assert!(build() == build());
}

#[test]
fn the_host_is_out_of_sight_unless_asked_for() {
    let project = project(DEFAULT);
    let hidden = "for path in /usr/include /home /root /usr/bin/gcc; do [ ! -e $path ]; done; \
                  [ $(id -u) != 0 ]; [ $(grep -c : /proc/net/dev) = 1 ]; \
                  cat /proc/[0-9]*/environ | grep -qa marker && exit 9; cuclang smoke";
    sandboxed(&project, "", hidden).exits(0, &["kernel"]);
    sandboxed(&project, "", "touch /opt/cuclang/bin/a").exits(1, &["Read-only"]);
    sandboxed(
        &project,
        "--env SECRET --ro-bind /etc/debian_version",
        "echo $SECRET; cat /etc/debian_version; exit 7",
    )
    .exits(7, &["marker"]);

    sandboxed(&project, "", "echo >> cuclang.toml").exits(1, &["Read-only"]);
    fs::create_dir(project.dir.join("data")).unwrap();
    sandboxed(&project, "--ro-bind data", "touch data/a").exits(1, &["Read-only"]);

    let manifest = project.read("cuclang.toml");
    project.write("cuclang.toml", &format!("{manifest}[sandbox]\nenv = \"SECRET\"\nnetwork = true\n"));
    let host = fs::read_link("/proc/self/ns/net").unwrap();
    sandboxed(&project, "", "echo $SECRET; readlink /proc/self/ns/net")
        .exits(0, &["marker", host.to_str().unwrap()]);
    project
        .cuclang(["run", "--sandbox", "--", "true"])
        .env("HOME", &project.dir)
        .finish()
        .exits(2, &["holds your home"]);
}

#[test]
fn signals_and_input_reach_the_command() {
    let project = project(DEFAULT);
    let script = "trap 'exit $status' TERM; read status; echo ready; sleep 100 & wait";
    let mut run = project.cuclang(["run", "--sandbox", "--", "sh", "-c", script]);
    let mut child = run.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
    child.stdin.take().unwrap().write_all(b"7\n").unwrap();
    child.stdout.as_mut().unwrap().read_exact(&mut [0; 6]).unwrap();
    kill_process(Pid::from_child(&child), Signal::TERM).unwrap();
    assert_eq!(child.wait().unwrap().code(), Some(7));
}

#[test]
fn the_locked_bubblewrap_serves_where_the_host_has_none() {
    let project = project(DEFAULT);
    project
        .cuclang(["run", "--sandbox", "--", "uname", "-n"])
        .env("PATH", "")
        .finish()
        .exits(0, &["cuclang"]);
}

#[test]
fn without_user_namespaces_nothing_runs() {
    let project = project(DEFAULT);
    project.run(["run", "--sandbox", "--", "true"]).succeeds();
    let forbid = "exec bwrap --unshare-user --disable-userns --bind / / --proc /proc --dev /dev $0 run --sandbox -- touch ran";
    project.as_another_user(forbid).finish().exits(1, &["user namespaces", "nothing was run"]);
    assert!(!project.dir.join("ran").exists());
}
