//! Real Nix, with a store of its own and no nixpkgs.

use std::collections::BTreeMap;
use std::fs;
use std::path::Path;
use std::process::Command;

use super::{DEFAULT, case, project, repository};
use crate::support::release::SERVER;
use crate::support::server::Server;
use crate::support::{Finish, Finished};

const SETTINGS: &str = "experimental-features = nix-command flakes\nsubstituters =\nbuild-users-group =\n\
                        sandbox = true\nsandbox-fallback = false\nsandbox-paths =\n";

fn shell(dir: &Path, script: &str) -> Finished {
    fs::write(dir.join("registry.json"), r#"{"version": 2, "flakes": []}"#).unwrap();
    let local = format!("{SETTINGS}store = {0}/root\nflake-registry = {0}/registry.json\n", dir.display());
    let mut shell = Command::new("sh");
    // Nix makes its folders read-only, which would keep a user from removing them.
    shell.args(["-ec", &format!("trap 'chmod -R u+w {}' EXIT; {script}", dir.display())]).current_dir(dir);
    shell.env("HOME", dir).env("NIX_CONFIG", local).env("CUCLANG", env!("CARGO_BIN_EXE_cuclang"));
    shell.env("FIXTURE", repository().join("tests/nix")).env("KERNEL", case("a_plain")).finish()
}

#[test]
fn the_generated_flake_builds_and_develops() {
    let (project, scratch) = (project(DEFAULT), tempfile::tempdir().unwrap());
    project.run(["generate", "nix", "--release", &SERVER.url]).succeeds();
    let flake = project.read("flake.nix");
    let channels = flake.lines().find(|line| line.contains("channels =")).unwrap();
    // Nix's sandbox sees no folder of the host, but a fetch may use loopback.
    let mirror = url::Url::parse(&project.mirror).unwrap().to_file_path().unwrap();
    let server = Server::start(locked_files(&project.read("cuclang.lock"), &mirror));
    project.write("flake.nix", &flake.replace(channels, &format!("channels = \"{}\";", server.url)));
    Command::new("cp").arg("-r").arg(&project.dir).arg(scratch.path().join("project")).finish().succeeds();

    let script = "cp -r $FIXTURE programs; sh programs/fill; cp $KERNEL project/kernel.cu; cd project
        nix flake lock --override-input nixpkgs path:$HOME/programs
        toolchain=$(nix build --no-link --json | grep -o '/nix/store/[^\"]*' | tail -1)
        nix develop -c sh -ec 'clang++ kernel.cu -o kernel; nvcc -dc kernel.cu; ./kernel || echo $? > status'
        nix build --no-link --print-build-logs --impure --file $FIXTURE/kernel.nix --argstr toolchain $toolchain";
    shell(scratch.path(), script).exits(0, &["built and started"]);
    let status =
        fs::read_to_string(scratch.path().join("project/status")).map_or(0, |it| it.trim().parse().unwrap());
    super::assert_right_or_not_run(Finished {
        status: Some(status),
        stdout: String::new(),
        stderr: String::new(),
    });
}

#[test]
fn nix_takes_the_toolchain_from_our_cache() {
    let (project, scratch) = (project(DEFAULT), tempfile::tempdir().unwrap());
    let path = project.cuclang(["nix-cache"]).arg(scratch.path().join("cache")).finish().succeeds().stdout;
    let path = path.trim();
    let script = format!(
        "nix copy --from file://$PWD/cache {path}; nix store verify {path}
        grep \"NarHash: sha256:$(nix hash path --base32 root{path})\" cache/*.narinfo
        nix shell {path} -c clang++ -c $KERNEL"
    );
    shell(scratch.path(), &script).exits(0, &["NarHash"]);
}

fn locked_files(lock: &str, mirror: &Path) -> BTreeMap<String, Vec<u8>> {
    let files = lock.lines().filter_map(|line| line.strip_prefix("file = \"")?.strip_suffix('"'));
    let read = |path: String| (format!("/{path}"), fs::read(mirror.join(&path)).unwrap());
    files.map(|file| format!("conda-forge/{file}")).map(read).collect()
}
