//! `init`, `run`, `env`, `install --prefix` and `doctor`.

use std::fs;
use std::process::Command;

use crate::support::channel::Channel;
use crate::support::{Finish, MANIFEST, Project};

#[test]
fn init_writes_a_manifest_once_and_only_a_possible_one() {
    let project = Project::new(MANIFEST, "file:///nowhere");
    project.run(["init"]).exits(1, &["already exists"]);
    assert_eq!(project.read("cuclang.toml"), MANIFEST);
    project.run(["init", "-m", "new.toml", "--cuda", "13.0", "--arch", "70"]).exits(2, &["cannot work"]);
    project.run(["init", "-m", "new.toml", "--llvm", "21", "--arch", "9.0", "--arch", "SM_80"]).succeeds();
    project.run(["check", "-m", "new.toml"]).exits(0, &["LLVM 21 with CUDA 12.9 for sm_80, sm_90"]);
}

#[test]
fn run_finds_the_manifest_above_and_returns_its_childs_status() {
    let (project, _server) = Project::served(MANIFEST, &Channel::minimal());
    let below = project.dir.join("src");
    fs::create_dir(&below).unwrap();
    let script = "command -v clang++; exit 42";
    let compiler = project.prefix().join("bin/clang++");
    project
        .cuclang(["run", "--", "sh", "-c", script])
        .current_dir(below)
        .finish()
        .exits(42, &[compiler.to_str().unwrap()]);
    project.run(["run", "--", "no-such-program"]).exits(127, &["could not run `no-such-program`"]);
}

#[test]
fn env_survives_the_shell_and_does_not_stack() {
    let (project, _server) = Project::served(MANIFEST, &Channel::minimal());
    let script = r#"eval "$("$0" env)"; eval "$("$0" env)"; printf '%s\n' "$PATH" "$CUDA_HOME""#;
    let mut bash = Command::new("/bin/bash");
    bash.args(["-c", script, env!("CARGO_BIN_EXE_cuclang")]).current_dir(&project.dir);
    let root = project.prefix().display().to_string();
    let printed = bash.env("CUCLANG_HOME", &project.home).env("PATH", "/bin").finish().succeeds().stdout;
    assert_eq!(printed, format!("{root}/bin:/bin\n{root}\n"));
    assert_eq!(project.run(["env", "--format", "json"]).succeeds().json()["CUDA_HOME"], root);
}

#[test]
fn an_install_is_the_same_under_any_umask_and_run_keeps_the_users() {
    let listing = |umask: &str| {
        let (project, _server) = Project::served(MANIFEST, &Channel::minimal());
        let list = r#"umask; cd "$CUCLANG_HOME"/v1/toolchains/* && find . -printf '%p %m %l\n' -type f -exec cksum {} + | sort"#;
        let mut shell = Command::new("sh");
        shell.args([
            "-c",
            r#"umask $1; exec "$0" run -- sh -c "$2""#,
            env!("CARGO_BIN_EXE_cuclang"),
            umask,
            list,
        ]);
        shell
            .current_dir(&project.dir)
            .env("CUCLANG_HOME", &project.home)
            .env("CUCLANG_MIRROR", &project.mirror);
        shell.finish().succeeds().stdout.strip_prefix(umask).unwrap().to_owned()
    };
    assert_eq!(listing("0077"), listing("0002"));
}

#[test]
fn a_prefix_never_overwrites_files() {
    let (project, _server) = Project::served(MANIFEST, &Channel::minimal());
    project.run(["install", "--prefix", "."]).exits(2, &["is not empty"]);
    project.run(["install", "--prefix", "copy"]).succeeds();
    project.run(["install", "--prefix", "copy"]).succeeds();
    project.write("cuclang.toml", &MANIFEST.replace("sm_90", "sm_80"));
    project.run(["install", "--prefix", "copy"]).exits(2, &["holds another toolchain"]);
}
