//! `add`, `remove`, `list`, `search`, `outdated`, `lock --update NAME`, `[env]` and `schema`.

use std::fs;

use crate::support::channel::{Channel, Package};
use crate::support::{Finish, MANIFEST, Project};

fn channel(version: &str) -> Channel {
    let tool = |name: &str| Package::new(name, version).file(&format!("bin/{name}"), b"");
    Channel::minimal().with(tool("ninja")).with(tool("gdb")).with(Package::new("cuda-nvtx-dev", "12.9.79"))
}

#[test]
fn add_knows_each_kind_of_name_and_remove_undoes_it() {
    let text = format!("# Ours\r\n{}", MANIFEST.replace('\n', " # why\r\n"));
    let (project, _server) = Project::served(&text, &channel("1.0"));
    let lock = project.read("cuclang.lock");
    project.run(["add", "nvtx", "clangd", "ninja=1"]).exits(0, &["+ cuda-nvtx-dev 12.9.79", "+ ninja 1.0"]);
    let added = project.read("cuclang.toml");
    for line in ["libraries = [\"nvtx\"]\r\n", "tools = [\"clangd\"]\r\n", "[packages]\r\nninja = \"1\"\r\n"]
    {
        assert!(added.contains(line), "{added}");
    }
    assert!(text.lines().all(|line| added.contains(line)));
    project.run(["list", "--locked"]).exits(0, &["ninja", "clang-22"]);
    project.run(["remove", "NVTX", "clangd", "ninja"]).exits(0, &["- ninja 1.0"]);
    assert_eq!(project.read("cuclang.lock"), lock);
}

#[test]
fn a_failed_edit_changes_nothing() {
    let (project, _server) = Project::served(MANIFEST, &channel("1.0"));
    let files = || ["cuclang.toml", "cuclang.lock"].map(|name| project.read(name));
    let before = files();
    for (command, message) in [
        ("add ninja absent", "no absent"),
        ("add ninja=2", "newest are 1.0"),
        ("add nvtx=3", "takes its version"),
        ("add llvm=7", "cannot work"),
        ("add ninja --locked", "--locked"),
        ("remove cublas", "has no `cublas`"),
        ("lock --update clang-2", "did you mean `clang-22`?"),
    ] {
        project.run(command.split(' ')).exits(2, &[message]);
        assert_eq!(files(), before, "{command}");
    }
}

#[test]
fn only_the_named_pins_move() {
    let (project, server) =
        Project::served(&format!("{MANIFEST}[packages]\nninja = '*'\ngdb = '*'"), &channel("1.0"));
    assert_eq!(project.run(["outdated"]).exits(0, &["cuclang add llvm=23"]).stdout, "");
    let newer =
        ["ninja", "gdb"].into_iter().fold(channel("1.0"), |all, name| all.with(Package::new(name, "2.0")));
    server.serve(newer.with_llvm("22.1.4").files());
    let lock = project.read("cuclang.lock");
    project
        .run(["outdated"])
        .exits(0, &["~ gdb 1.0 -> 2.0", "~ ninja 1.0 -> 2.0", "~ clang-22 22.1.0 -> 22.1.4"]);
    assert_eq!(project.read("cuclang.lock"), lock);
    assert_eq!(project.run(["lock", "--update", "ninja"]).succeeds().stdout, "~ ninja 1.0 -> 2.0\n");
    project.run(["lock", "--update", "llvm"]).exits(0, &["~ libllvm22 22.1.0 -> 22.1.4"]);
    let left = project.run(["outdated", "--json"]).succeeds().json();
    assert_eq!(left, serde_json::json!([{"name": "gdb", "locked": "1.0", "newest": "2.0"}]));
    let found = project.run(["search", "NVTX"]).succeeds().stdout;
    assert_eq!(
        found.split_whitespace().collect::<Vec<_>>(),
        ["nvtx", "library", "cuda-nvtx-dev", "package", "12.9.79"]
    );
}

#[test]
fn a_package_that_needs_a_gpu_resolves_by_the_manifests_cuda() {
    let build = |version, cuda: &str| Package::new("solver", version).needing(&format!("__cuda >={cuda}"));
    let channel = Channel::minimal().with(build("1", "12")).with(build("2", "13"));
    let (project, _server) = Project::served(MANIFEST, &channel);
    project.run(["add", "solver"]).exits(0, &["+ solver 1"]);
}

#[test]
fn the_manifests_variables_are_set_as_text_and_the_users_compiler_stands() {
    let (project, _server) =
        Project::served(&format!("{MANIFEST}[env]\nA = '$(b) c'\nN = 1"), &channel("1.0"));
    let print = ["run", "sh", "-c", "echo \"$A|$N|$CXX|${CC##*/}\""];
    assert_eq!(
        project.cuclang(print).env("CXX", "g++").env_remove("CC").finish().stdout,
        "$(b) c|1|g++|clang\n"
    );
    project.run(["env"]).exits(0, &["export A='$(b) c'"]);
    for name in ["'A;b'", "PATH"] {
        project.write("cuclang.toml", &format!("{MANIFEST}[env]\n{name} = 1"));
        project.run(["env"]).exits(2, &["cuclang.toml:7"]);
    }
}

#[test]
fn a_shell_that_has_the_old_architectures_does_not_keep_them() {
    let (project, _server) = Project::served(MANIFEST, &channel("1.0"));
    let script = "sed -i s/sm_90/sm_80/ cuclang.toml; \"$0\" run printenv CUDAARCHS";
    project.run(["run", "sh", "-ec", script, env!("CARGO_BIN_EXE_cuclang")]).exits(0, &["80\n"]);
}

#[test]
fn what_is_only_for_developers_stays_out_of_images() {
    let (project, _server) = Project::served(MANIFEST, &channel("1.0"));
    project.run(["add", "clangd", "gdb", "ninja"]).succeeds();
    project.write("cuclang.toml", &(project.read("cuclang.toml") + "[image]\nexclude = ['clangd', 'gdb']"));
    project.run(["image", "--output", "image"]).succeeds();
    let script = "for blob in image/blobs/*/*; do tar tzf $blob; done; true";
    let files = project.run(["run", "sh", "-c", script]).exits(0, &["bin/ninja", "bin/clang.real"]).stdout;
    assert!(!files.contains("clangd") && !files.contains("gdb"), "{files}");
    assert!(project.prefix().join("bin/clangd").exists());
}

#[test]
fn a_new_manifest_names_its_schema_and_a_conflict_is_called_one() {
    let (project, _server) = Project::served(MANIFEST, &channel("1.0"));
    project.write(
        "cuclang.lock",
        &format!("<<<<<<< HEAD\n{}=======\n>>>>>>> b\n", project.read("cuclang.lock")),
    );
    project.run(["install"]).exits(1, &["merge conflict", "`cuclang lock`"]);
    fs::remove_file(project.dir.join("cuclang.toml")).unwrap();
    project.run(["init"]).succeeds();
    let text = project.read("cuclang.toml");
    let named = text.lines().next().unwrap().strip_prefix("#:schema ").unwrap();
    assert_eq!(project.read(named), project.run(["schema"]).succeeds().stdout);
}
