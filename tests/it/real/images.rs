//! Images of real toolchains, with podman and its kin.

use std::fs;
use std::process::Command;

use serde_json::Value;

use super::{CMAKE, DEFAULT, program, project};
use crate::support::registry::Registry;
use crate::support::{Finish, Finished, Project};

const CONFINED: &str = "--network none --ulimit nofile=1024:1024 --ulimit nproc=1024:1024";

/// A podman whose images lie in a folder of their own.
struct Podman(tempfile::TempDir);

impl Podman {
    fn new() -> Self {
        Self(tempfile::tempdir().unwrap())
    }

    fn command(&self, words: &str) -> Command {
        let mut podman = Command::new("podman");
        podman.arg("--root").arg(self.0.path().join("root")).arg("--runroot").arg(self.0.path().join("run"));
        podman.args(["--runtime", "runc"]).args(words.split(' '));
        podman
    }

    fn run(&self, image: &str, user: &str, script: &str) -> Finished {
        self.command(&format!("run --rm --tls-verify=false {CONFINED} --user {user} {image} sh -ec"))
            .arg(script)
            .finish()
    }
}

impl Drop for Podman {
    fn drop(&mut self) {
        // Its files may belong to other users.
        self.command("rmi --all --force").finish();
    }
}

fn push(project: &Project, name: &str) -> Finished {
    project.run(["image", "--push", name]).succeeds()
}

#[test]
fn a_pushed_image_compiles_alone_and_on_a_base() {
    let (project, registry, podman) = (project(DEFAULT), Registry::start(false), Podman::new());
    let name = format!("{}/ci:alone", registry.host);
    push(&project, &name);
    let uploads = registry.uploads();
    push(&project, &name);
    assert_eq!((uploads, registry.uploads()), (6, 6));
    Command::new(program("crane")).args(["validate", "--remote", &name]).finish().succeeds();

    let job =
        "cuclang smoke; cd $(mktemp -d); git init -q; tar czf a.tgz .git; grep -q BEGIN /etc/ssl/cert.pem";
    for user in ["root", "user"] {
        podman.run(&name, user, job).exits(0, &["kernel"]);
    }
    podman.run(&name, "root", "for p in /usr/bin/*; do /lib64/ld-linux* --list $p 2>&1 | grep 'cannot open' && exit 1; done; true").succeeds();

    // A base in Docker's older format, from this machine's own shell and libraries.
    let base = format!("{}/base:1", registry.host);
    let pack = "p=$(for n in sh grep sed mktemp rm; do command -v /bin/$n; done); \
                tar chf base.tar --no-recursion /tmp $p $(ldd $p $0 | grep -o '/lib[^ ]*' | sort -u)";
    Command::new("sh")
        .args(["-ec", pack, env!("CARGO_BIN_EXE_cuclang")])
        .current_dir(&project.dir)
        .finish()
        .succeeds();
    let pack = "for l in dl.so.2 pthread.so.0 rt.so.1; do tar rhf base.tar /lib/*-linux-gnu/lib$l; done; \
                $0 append -f base.tar -t $1; $0 mutate --set-platform linux/amd64 $1";
    Command::new("sh")
        .args(["-ec", pack])
        .arg(program("crane"))
        .arg(&base)
        .current_dir(&project.dir)
        .finish()
        .succeeds();
    project.write("cuclang.toml", &format!("{}[image]\nbase = \"{base}\"\n", project.read("cuclang.toml")));
    let name = format!("{}/ci:based", registry.host);
    push(&project, &name);
    for user in ["0", "1234"] {
        podman.run(&name, user, "cuclang smoke; ! command -v git").exits(0, &["kernel"]);
    }

    let pushed = push(&super::project("manifests/cuda13"), &name).stderr;
    assert!(pushed.contains("Pushing CUDA") && !pushed.contains("Pushing LLVM"), "{pushed}");
}

#[test]
fn archives_and_layouts_suit_other_tools() {
    let (project, podman) = (project(DEFAULT), Podman::new());
    let built = project.run(["image", "--json", "--output", "image.tar"]).succeeds().json();
    assert!(built["size"].as_u64().unwrap() <= 260_000_000);
    podman.command("load --input").arg(project.dir.join("image.tar")).finish().succeeds();
    project.run(["generate", "containerfile"]).succeeds();
    project.write(".containerignore", "image.tar");
    podman.command(&format!("build {CONFINED} .")).current_dir(&project.dir).finish().exits(0, &["kernel"]);

    project.run(["image", "--output", "layout"]).succeeds();
    let script = "skopeo inspect docker-archive:image.tar; skopeo copy -q oci:layout oci:copy:a; \
                  umoci unpack --rootless --image layout:llvm22-cuda12.9 unpacked";
    Command::new("sh").args(["-ec", script]).current_dir(&project.dir).finish().succeeds();
    let sbom: Value =
        serde_json::from_str(&project.read("unpacked/rootfs/opt/cuclang/share/cuclang/sbom.spdx.json"))
            .unwrap();
    let packages = sbom["packages"].as_array().unwrap();
    let clang = packages.iter().find(|package| package["name"] == "clang-22").unwrap();
    assert!(project.read("cuclang.lock").contains(clang["checksums"][0]["checksumValue"].as_str().unwrap()));
}

#[test]
fn the_digest_depends_on_nothing_but_the_lock() {
    let first = project(DEFAULT);
    let digest = first.run(["image", "--output", "out"]).succeeds().stdout;
    first.run(["bundle", "--output", "bundle.tar"]).succeeds();

    let mut second = project(DEFAULT);
    second.home = second.dir.join("store");
    fs::rename(first.dir.join("bundle.tar"), second.dir.join("bundle.tar")).unwrap();
    let script = "umask 077; mkdir sub; cd sub; $0 install --offline --from ../bundle.tar; taskset 1 $0 image --output out";
    let built = second.as_another_user(script).env("TZ", "Asia/Tokyo").env("LC_ALL", "C.UTF-8").finish();
    assert_eq!(built.succeeds().stdout, digest);
}

#[test]
fn inside_an_image_the_same_commands_build_a_project() {
    let podman = Podman::new();
    let make = "app: a.cu b.cu\n\tnvcc -c a.cu b.cu\n\tar rc libb.a b.o\n\tranlib libb.a\n\tnvcc a.o -L. -lb -o app\n\tstrip app\n";
    let lists = "cmake_minimum_required(VERSION 3.24)\nproject(a CUDA)\nadd_library(b b.cu)\nadd_executable(app a.cu)\n\
                 target_link_libraries(app b)";
    let builds = [
        (
            DEFAULT,
            "cuclang install --locked; cuclang run -- make; nm app 2>&1 | grep 'no symbols'; pkg-config --version",
        ),
        (CMAKE, "cuclang run cmake -G Ninja .; cuclang --locked run -- cmake --build ."),
    ];
    for (manifest, build) in builds {
        let project = project(manifest);
        project.write("a.cu", "#include <cstdio>\nconst char* b();\nint main() { puts(b()); }");
        project.write("b.cu", "__global__ void k() {}\nconst char* b() { return \"archived\"; }");
        project.write("Makefile", make);
        project.write("CMakeLists.txt", lists);
        let edits = [
            ("cuclang.toml", "s/^archs.*/archs = [75,\\n 9.0] # 80/"),
            ("cuclang.toml", "$a[env]\\nA = \"b\""),
            ("cuclang.lock", "/^sha256/s/a/b/"),
        ];
        let refused = edits.map(|(file, edit)| {
            format!("sed -i.old '{edit}' {file}; ! cuclang run true; mv {file}.old {file}")
        });
        let steps = format!("{build}; ./app; {}", refused.join("; "));
        project.write(
            "Containerfile",
            &format!("FROM localhost/cuclang:llvm22-cuda12.9\nCOPY . .\nRUN set -e; {steps}"),
        );
        let image = project.dir.with_file_name("image.tar");
        project.cuclang(["image", "--output"]).arg(&image).finish().succeeds();
        podman.command("load --input").arg(image).finish().succeeds();
        let mut build = podman.command(&format!("build {CONFINED} ."));
        build.current_dir(&project.dir).finish().exits(
            0,
            &["\narchived\n", "architectures here are not", "variables here are not", "is not the one of"],
        );
    }
}
