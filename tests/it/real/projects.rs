//! A build folder follows its project's manifest.

use std::fs;
use std::process::Command;

use super::{DEFAULT, program, project, repository};
use crate::support::{Finish, Finished, Project};

const CMAKE: &str = "cmake_minimum_required(VERSION 3.24)\nproject(a C CUDA)\nadd_executable(app a.cu b.c)\n";

/// Its program prints the CUDA that each of its files was compiled with.
pub struct Site(pub Project);

impl Site {
    pub fn new(manifest: &str) -> Self {
        let mut project = project(manifest);
        // Build systems cannot take the other punctuation of the usual name.
        let dir = project.dir.with_file_name("a b");
        fs::rename(&project.dir, &dir).unwrap();
        project.dir = dir;
        let main = "int main() { printf(\"%d %d\", CUDA_VERSION, other()); }";
        project.write("a.cu", &format!("#include <cstdio>\n#include <cuda.h>\nextern \"C\" int other();\n__global__ void k() {{}}\n{main}"));
        project.write("b.c", "#include <cuda.h>\nint other(void) { return CUDA_VERSION; }");
        Self(project)
    }

    pub fn shell(&self, script: &str) -> Finished {
        let own = env!("CARGO_BIN_EXE_cuclang").strip_suffix("/cuclang").unwrap();
        let mut shell = Command::new("bash");
        // For CMake, Ninja and Meson. The site's own compilers hide those beside them.
        let tools = program("");
        shell.args(["-ec", script]).env("PATH", format!("{own}:/usr/bin:/bin:{}", tools.display()));
        self.0.prepare(&mut shell).env_remove("CC").env_remove("CXX").finish()
    }

    fn switch_to(&self, manifest: &str) {
        for extension in ["toml", "lock"] {
            let text = fs::read_to_string(repository().join(manifest).with_extension(extension)).unwrap();
            self.0.write(&format!("cuclang.{extension}"), &text);
        }
    }
}

#[test]
fn every_build_system_takes_a_new_toolchain_for_every_object_or_fails() {
    drop(project("manifests/cuda13"));
    let site = Site::new(DEFAULT);
    site.0.write("CMakeLists.txt", CMAKE);
    site.0.write("meson.build", "project('a', 'c', 'cpp', 'cuda')\nexecutable('app', 'a.cu', 'b.c')");
    site.0.write("Makefile", "app: a.o b.o\n\tnvcc a.o b.o -o app\na.o: a.cu\n\tnvcc -c a.cu\n");
    site.shell(
        "echo \"[binaries]\ncuda = 'nvcc'\" > plain.ini\n\
         cuclang run -- sh -ec 'export CUDAARCHS=90; cmake -G Ninja -B ninja; cmake -B make -DCMAKE_CUDA_COMPILER=clang++; meson setup --native-file plain.ini meson'",
    )
    .succeeds();
    let builds = [
        ("cmake --build ninja", "ninja"),
        ("cmake --build make", "make"),
        ("ninja -C meson", "meson"),
        ("make", "."),
    ];
    let all = builds.map(|(build, dir)| format!("cuclang run -- {build} >&2; {dir}/app; echo")).join("\n");
    assert_eq!(site.shell(&all).succeeds().stdout, "12090 12090\n".repeat(4));
    site.shell("cuclang run -- ninja -C ninja").exits(0, &["no work to do"]);

    site.switch_to("manifests/cuda13");
    for (build, _) in &builds[..3] {
        site.shell(&format!("! {build}")).exits(0, &["has changed", "`cuclang install`"]);
    }
    assert_eq!(site.shell(&all).succeeds().stdout, "13000 13000\n".repeat(4));
}

#[test]
fn cmake_is_not_left_with_the_old_architectures() {
    let site = Site::new(DEFAULT);
    site.0.write("CMakeLists.txt", CMAKE);
    site.shell("sed -i 's/^archs.*/archs = \"sm_80\"/' cuclang.toml; cuclang run -- cmake -G Ninja -B build")
        .succeeds();
    let build = "cuclang run -- cmake --build build";
    site.shell(&format!("sed -i s/sm_80/sm_86/ cuclang.toml; {build}"))
        .exits(1, &["-DCMAKE_CUDA_ARCHITECTURES=86"]);
    site.shell(&format!("touch CMakeLists.txt; sed -i s/sm_86/sm_89/ cuclang.toml; {build}"))
        .exits(1, &["ARCHITECTURES=89"]);
    site.shell(&format!("cmake build -DCMAKE_CUDA_ARCHITECTURES=80; {build}; cuobjdump -lelf build/app"))
        .exits(0, &["sm_80"]);
}

#[test]
fn what_pip_installs_is_the_projects_own_and_outlasts_a_change() {
    let (site, other) = (Site::new("tests/python"), Site::new("tests/python"));
    site.0.write("wheel/mine.py", "def main(): print('my module')");
    let files = [
        ("METADATA", "Metadata-Version: 2.1\nName: mine\nVersion: 1\n"),
        ("WHEEL", "Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n"),
        ("entry_points.txt", "[console_scripts]\nmine = mine:main\n"),
        ("RECORD", ""),
    ];
    files.iter().for_each(|(name, text)| site.0.write(&format!("wheel/mine-1.dist-info/{name}"), text));
    let install =
        "cd wheel; python -m zipfile -c ../mine-1-py3-none-any.whl *; pip install --no-index ../*.whl";
    site.0.run(["run", "sh", "-ec", install]).succeeds();
    site.shell("printf '[env]\\nA = 1' >> cuclang.toml; cuclang run mine").exits(0, &["my module"]);
    other.0.run(["run", "python", "-c", "import mine"]).exits(1, &["No module named"]);
}
