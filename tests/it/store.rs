//! Damage, collection, power cuts and disks that cannot be written.

use std::fs;
use std::io::{BufRead, BufReader};
use std::os::unix::fs::PermissionsExt;
use std::path::Path;
use std::process::{Command, Stdio};

use crate::support::channel::{Channel, noise};
use crate::support::server::Server;
use crate::support::{Finish, Finished, MANIFEST, Project, listing};

fn project() -> (Project, Server) {
    Project::served(MANIFEST, &Channel::minimal())
}

/// In place and at the same size, as a power cut would.
fn blank(file: &Path) {
    let metadata = file.metadata().unwrap();
    fs::set_permissions(file, PermissionsExt::from_mode(0o755)).unwrap();
    fs::write(file, vec![0; metadata.len() as usize]).unwrap();
    fs::set_permissions(file, metadata.permissions()).unwrap();
}

/// Runs a script, in which `$0` is cuclang, with the store mounted by these options of bubblewrap.
fn with_mount(project: &Project, options: &[&str], script: &str) -> Finished {
    let mut bwrap = Command::new("bwrap");
    bwrap.args(["--dev-bind", "/", "/"]).args(options).arg(&project.home);
    bwrap.args(["sh", "-ec", script, env!("CARGO_BIN_EXE_cuclang")]);
    project.prepare(&mut bwrap).finish()
}

#[test]
fn verify_finds_and_repairs_each_kind_of_change() {
    let (project, _server) = project();
    let root = project.prefix();
    let whole = listing(&root);
    type Change = fn(&Path);
    let changes: [(&str, Change); 5] = [
        ("bin/clang.real", blank),
        ("bin/clang.cfg", blank),
        ("bin/nvcc", |file| fs::remove_file(file).unwrap()),
        ("bin/clang", |file| fs::set_permissions(file, PermissionsExt::from_mode(0o444)).unwrap()),
        ("bin/extra", |file| fs::write(file, "").unwrap()),
    ];
    for (name, change) in changes {
        project.run(["store", "verify", "--dry-run"]).exits(0, &["all whole"]);
        change(&root.join(name));
        project.run(["store", "verify", "--dry-run"]).exits(1, &[name, "`cuclang store verify`"]);
        project.cuclang(["store", "verify"]).current_dir("/").finish().exits(0, &[name]);
        assert_eq!(listing(&root), whole);
    }
}

#[test]
fn damage_is_never_copied_out_of_the_store() {
    let (project, _server) = project();
    let compiler = project.prefix().join("bin/clang.real");
    blank(&compiler);
    for command in [
        ["install", "--prefix", "out"],
        ["image", "--output", "out"],
        ["bundle", "--output", "out"],
        ["nix-cache", "--", "out"],
    ] {
        project.run(command).exits(1, &["is damaged", "`cuclang store verify`"]);
        assert!(!project.dir.join("out").exists());
    }
    project.run(["doctor"]).succeeds();
    fs::remove_file(compiler).unwrap();
    project.run(["doctor"]).exits(1, &["bin/clang.real", "`cuclang store verify`"]);
}

#[test]
fn after_a_restart_the_first_use_finds_what_was_lost() {
    let (project, server) = project();
    let restart = |name: &str| {
        let boot = project
            .stored("inventories")
            .into_iter()
            .find(|dir| dir.to_string_lossy().contains("/boot-"))
            .unwrap();
        fs::rename(&boot, boot.with_file_name(name)).unwrap();
    };
    let compiler = project.prefix().join("bin/clang.real");
    restart("first");
    blank(&compiler);
    let before = server.archives_requested().len();
    project.run(["run", "true"]).exits(0, &["Replacing"]);
    assert!(fs::read(&compiler).unwrap() == noise(300_000));
    assert_eq!(server.archives_requested().len(), before + 1);
    restart("second");
    assert_eq!(project.run(["run", "true"]).succeeds().stderr, "");

    project.run(["install", "--prefix", "copy"]).succeeds();
    blank(&project.dir.join("copy/bin/clang.real"));
    project.run(["install", "--prefix", "copy"]).exits(2, &["bin/clang.real is missing or has changed"]);
}

#[test]
fn gc_spares_known_projects_and_running_commands() {
    let (project, _server) = project();
    let mut command = project.cuclang(["run", "sh", "-c", "exec 3>&- 4>&-; echo; cat"]);
    let mut running = command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
    BufReader::new(running.stdout.as_mut().unwrap()).read_line(&mut String::new()).unwrap();
    let old = project.whole_root();
    project.write("cuclang.toml", &MANIFEST.replace("sm_90", "sm_80"));
    project.run(["image", "--output", "image"]).succeeds();
    let new = project.whole_root();
    project.cuclang(["install", "-m", "image/../cuclang.toml"]).finish().succeeds();
    assert_eq!(project.stored("projects").len(), 1);
    project.run(["store", "list"]).exits(0, &["for sm_80", "for sm_90", "used by"]);
    project.write("home/v1/toolchains/.DS_Store", "");
    project.run(["store", "gc"]).succeeds();
    assert!(old.exists() && project.stored("layers").is_empty());

    drop(running.stdin.take());
    running.wait().unwrap();
    assert_eq!(
        project.run(["store", "gc", "--dry-run"]).succeeds().stdout,
        format!("LLVM 22.1.0 with CUDA 12.9 for sm_90: {}\n", old.display())
    );
    assert!(old.exists());
    // Halfway through an edit, the project keeps what it last used.
    let text = project.read("cuclang.toml");
    project.write("cuclang.toml", "<<<<<<<");
    project.run(["store", "gc"]).succeeds();
    assert!(!old.exists() && new.exists());
    project.write("cuclang.toml", &text);
    project.run(["image", "--output", "image", "--offline"]).succeeds();

    fs::remove_file(project.dir.join("cuclang.toml")).unwrap();
    project.run(["store", "gc"]).succeeds();
    assert_eq!(project.run(["store", "list", "--json"]).json()["bytes"], 0);
}

#[test]
fn a_full_disk_installs_nothing_and_a_rerun_succeeds() {
    let (project, _server) = project();
    let script = r#"
        for free in 0 16 64 200 400 550 700; do
            rm -rf "$CUCLANG_HOME"/*
            head -c $((8192 - free))K /dev/zero > "$CUCLANG_HOME/filler"
            "$0" install 2>&1 | grep -q 'free some space'
            test -z "$(find "$CUCLANG_HOME" -path '*/toolchains/*' -o -path '*/staging/*')"
            rm "$CUCLANG_HOME/filler"
            "$0" install
            "$0" store verify --dry-run
        done"#;
    with_mount(&project, &["--size", "8388608", "--tmpfs"], script).succeeds();
}

#[test]
fn a_read_only_store_serves_what_it_has() {
    let (project, _server) = project();
    let read_only = ["--ro-bind", project.home.to_str().unwrap()];
    with_mount(&project, &read_only, r#""$0" install"#).exits(1, &["Read-only", "CUCLANG_HOME"]);
    project.run(["install"]).succeeds();
    project.write("cuclang.toml", &format!("{MANIFEST}# changed"));
    with_mount(&project, &read_only, r#""$0" run true; "$0" store verify; "$0" install --prefix copy"#)
        .succeeds();
}
