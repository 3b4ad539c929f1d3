//! From manifests to locks.

use std::fs;

use crate::support::channel::{Channel, Package};
use crate::support::server::Server;
use crate::support::{MANIFEST, Project};

#[test]
fn a_lock_is_the_same_behind_any_mirror_and_omits_what_no_compile_needs() {
    let (first, _server) = Project::served(MANIFEST, &Channel::minimal());
    let (second, _server) = Project::served(MANIFEST, &Channel::minimal());
    let lock = first.read("cuclang.lock");
    assert_eq!(lock, second.read("cuclang.lock"));
    assert!(lock.contains("clang-22") && !lock.contains("127.0.0.1") && !lock.contains("compiler-rt"));
}

#[test]
fn pins_stay_until_updated() {
    let (project, server) = Project::served(MANIFEST, &Channel::minimal());
    let newer = Channel::minimal()
        .with_llvm("22.1.5")
        .with(Package::new("ld_impl_linux-64", "2.47"))
        .with(Package::new("ninja", "1.13"));
    server.serve(newer.files());
    fs::remove_dir_all(&project.home).unwrap();
    project.write("cuclang.toml", &format!("{MANIFEST}[packages]\nninja = \"*\"\n"));
    project.run(["lock"]).succeeds();
    let lock = project.read("cuclang.lock");
    assert!(lock.contains("ninja") && !lock.contains("22.1.5") && !lock.contains("2.47"));
    project.run(["lock", "--update"]).succeeds();
    let lock = project.read("cuclang.lock");
    assert!(lock.contains("22.1.5") && lock.contains("2.47") && !lock.contains("22.1.0"));
}

#[test]
fn raising_glibc_moves_both_sysroots() {
    let (project, _server) =
        Project::served(MANIFEST, &Channel::minimal().with(Package::new("sysroot_linux-64", "2.39")));
    project.write("cuclang.toml", &format!("{MANIFEST}[host]\nglibc = 2.39"));
    project.run(["lock"]).succeeds();
    let lock = project.read("cuclang.lock");
    assert!(lock.contains("64-2.39") && !lock.contains("64-2.28") && !lock.contains("64-2.34"));
}

#[test]
fn llvm_comes_from_one_release() {
    let channel =
        Channel::minimal().with(Package::new("clang-22", "22.1.6")).with(Package::new("libllvm22", "22.1.6"));
    let (project, _server) = Project::served(MANIFEST, &channel);
    assert!(!project.read("cuclang.lock").contains("22.1.6"));
}

#[test]
fn bad_input_is_explained_and_changes_nothing() {
    let (project, server) = Project::served(MANIFEST, &Channel::minimal());
    let lock = project.read("cuclang.lock");
    let cases = [
        (
            MANIFEST.replace("archs", "arhcs"),
            ["unknown key `arhcs`", "did you mean `archs`?", "cuclang.toml:5:1"],
        ),
        (MANIFEST.replace("archs", "tools"), ["unknown key `tools`", "belongs under [llvm]", ":5:1"]),
        (MANIFEST.replace("archs ", "archs\u{a0}"), ["not valid TOML", "non-breaking space", ":5:"]),
        (MANIFEST.replace("\"22\"", "22.1.0"), ["not valid TOML", "quotes", "cuclang.toml:2:"]),
        (
            MANIFEST.replace("\"22\"", "\"latest\""),
            ["`latest` is not a version", "help:", "cuclang.toml:2:11"],
        ),
        (MANIFEST.replace("\"22\"", "\"99\""), ["the channel has no LLVM 99", "llvm.version", "help:"]),
        (MANIFEST.replace("12.9", "12.7"), ["never released a CUDA 12.7", "nearest", "12.6"]),
        (MANIFEST.replace("12.9", "12.5"), ["no complete CUDA 12.5", "cuda.version", "12.9"]),
        (MANIFEST.replace("sm_90", "sm_110"), ["sm_110 needs CUDA 13.0", "nearest", "cuda.version"]),
        (
            format!("{MANIFEST}libraries = [\"cublass\"]"),
            ["unknown library", "did you mean `cublas`?", ":6:"],
        ),
        (
            format!("{MANIFEST}libraries = [\"cublas\"]"),
            ["no libcublas-dev for CUDA 12.9", "cuda.libraries", "help:"],
        ),
        (
            format!("{MANIFEST}[packages]\nnothing = \"1\""),
            ["the channel has no nothing", "[packages]", "help:"],
        ),
    ];
    for (manifest, phrases) in cases {
        project.write("cuclang.toml", &manifest);
        project.run(["install"]).exits(2, &phrases);
        assert_eq!(project.read("cuclang.lock"), lock);
    }
    assert!(server.archives_requested().is_empty());
    project.assert_nothing_installed();
}

#[test]
fn a_stale_lock_fails_when_it_may_not_change() {
    let (project, _server) = Project::served(MANIFEST, &Channel::minimal());
    let lock = project.read("cuclang.lock");
    project.write("cuclang.toml", &MANIFEST.replace("sm_90", "sm_80"));
    project.run(["lock", "--check"]).succeeds();
    project.write("cuclang.toml", &MANIFEST.replace("12.9", "13.0"));
    for command in [["install", "--locked"], ["lock", "--check"]] {
        project.run(command).exits(1, &["added `cuda 13.0` and removed `cuda 12.9`", "run `cuclang lock`"]);
    }
    assert_eq!(project.read("cuclang.lock"), lock);
}

#[test]
fn a_damaged_or_newer_lock_is_never_overwritten_unasked() {
    let (project, _server) = Project::served(MANIFEST, &Channel::minimal());
    let lock = project.read("cuclang.lock");
    let cases = [
        (format!("<<<<<<< HEAD\n{lock}"), "merge conflict"),
        (format!("[{lock}"), "is damaged"),
        (lock.replace("file = \"linux-64/", "file = \"../"), "not a safe relative path"),
        (lock.replace("version = 1\n", "version = 2\n"), "upgrade cuclang"),
    ];
    for (text, cause) in cases {
        project.write("cuclang.lock", &text);
        project.run(["install"]).exits(1, &[cause]);
        assert_eq!(project.read("cuclang.lock"), text);
    }
}

#[test]
fn adding_a_tool_or_package_downloads_only_what_is_new() {
    let (project, server) =
        Project::served(MANIFEST, &Channel::minimal().with(Package::new("ninja", "1.13")));
    assert!(!project.prefix().join("bin/clangd").exists());
    let before = server.archives_requested().len();
    project.write(
        "cuclang.toml",
        &format!("{}[packages]\nninja = \"*\"", MANIFEST.replace("[cuda]", "tools = [\"clangd\"]\n[cuda]")),
    );
    assert!(project.prefix().join("bin/clangd").exists());
    assert_eq!(server.archives_requested()[before..], ["/conda-forge/linux-64/ninja-1.13-default_0.conda"]);
}

#[test]
fn a_matrix_shares_one_lock_and_leaves_out_what_cannot_work() {
    let server = Server::start(Channel::minimal().with_llvm("23.1.0").files());
    let project =
        Project::new("[cuda]\nversion = 12.9\narchs = [103]\n[matrix]\nllvm = [21, 22, 23]", &server.url);
    project.run(["install"]).exits(0, &["llvm21-cuda12.9 cannot work and is left out"]);
    assert_eq!(project.stored("toolchains").len(), 2);
    assert_eq!(server.archives_requested().iter().filter(|path| path.contains("sysroot")).count(), 1);
    project.run(["prefix"]).exits(2, &["--toolchain", "llvm22-cuda12.9"]);
    project.run(["prefix", "--toolchain", "llvm21-cuda12.9"]).exits(2, &["sm_103 needs LLVM 22"]);
    project.run(["prefix", "--toolchain", "llvm23-cuda12.9", "--locked"]).succeeds();
}

#[test]
fn an_untested_version_is_probed_before_it_is_installed() {
    let (project, _server) =
        Project::served(&MANIFEST.replace("22", "30"), &Channel::minimal().with_llvm("30.1.0"));
    project.run(["check"]).exits(0, &["untested"]);
    project.run(["install"]).exits(1, &["the untested LLVM 30 cannot build the program `kernel`"]);
    project.assert_nothing_installed();
}

#[test]
fn the_shipped_locks_match_their_manifests() {
    let project = Project::new("", "file:///nowhere");
    let folders = ["manifests", "benches", "tests", "tests/fixes"]
        .map(|folder| format!("{}/{folder}", env!("CARGO_MANIFEST_DIR")));
    let files =
        folders.iter().flat_map(|folder| fs::read_dir(folder).unwrap()).map(|entry| entry.unwrap().path());
    let manifests: Vec<_> =
        files.filter(|file| file.extension().is_some_and(|extension| extension == "toml")).collect();
    assert!(manifests.len() > 3);
    for manifest in manifests {
        project.run(["lock", "--check", "--manifest", manifest.to_str().unwrap()]).succeeds();
    }
}
