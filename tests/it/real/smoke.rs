//! `cuclang smoke`. A stand-in for the driver's library plays the GPUs that a test needs.

use std::fs;
use std::process::Command;

use super::{DEFAULT, project};
use crate::support::{Finish, Project};

const DRIVER: &str = r#"
#include <string.h>
int cuInit(unsigned flags) { return 0; }
int cuDriverGetVersion(int* version) { *version = VERSION; return 0; }
int cuDeviceGetCount(int* count) { *count = 1; return 0; }
int cuDeviceGet(int* device, int ordinal) { *device = 0; return 0; }
int cuDeviceGetName(char* name, int length, int device) { strcpy(name, "Stand-in"); return 0; }
int cuDeviceGetAttribute(int* value, int which, int device) { *value = which == 75 ? ARCH / 10 : ARCH % 10; return 0; }
"#;

fn with_driver(project: &Project, version: u32, arch: u32, arguments: &[&str]) -> Command {
    project.write("driver.c", DRIVER);
    project
        .within(
            &format!("clang -shared -fPIC driver.c -DVERSION={version} -DARCH={arch} -o libcuda.so.1"),
            &[],
        )
        .succeeds();
    let mut command = project.cuclang(arguments);
    command.env("LD_LIBRARY_PATH", ".");
    command
}

fn without_gpu(project: &Project, arguments: &[&str]) -> Command {
    let mut command = project.cuclang(arguments);
    command.env("CUDA_VISIBLE_DEVICES", "");
    command
}

#[test]
fn everything_compiles_and_no_gpu_is_not_a_pass() {
    let project = project(DEFAULT);
    let report = project.run(["smoke", "--all", "--emit", "out", "--json"]).succeeds().json();
    let programs = report["programs"].as_array().unwrap();
    assert!(programs.len() == 9 && programs.iter().all(|program| program["outcome"] == "compiled"));

    fs::remove_file(project.dir.join("cuclang.toml")).unwrap();
    without_gpu(&project, &["smoke", "--from", "out", "--junit", "a.xml"])
        .finish()
        .exits(0, &["thrust (not run)", "no GPU"]);
    assert!(project.read("a.xml").contains("<skipped"));
    without_gpu(&project, &["smoke", "--from", "out", "--require-gpu", "--junit", "a.xml"])
        .finish()
        .exits(1, &["no GPU"]);
    assert!(project.read("a.xml").contains("<failure"));
}

#[test]
fn a_programs_exit_status_is_its_verdict() {
    let project = project(DEFAULT);
    project.write("right.cu", "int main() { return 0; }");
    project.write("wrong.cu", "#include <cstdio>\nint main() { return std::puts(\"3 is not 4\"), 1; }");
    project.write("broken.cu", "#error on purpose");
    let phrases = [
        "Stand-in (sm_80)",
        "passed    right",
        "wrong result",
        "3 is not 4",
        "on purpose",
        "2 of 3 programs failed",
    ];
    with_driver(&project, 12090, 80, &["smoke", "right.cu", "wrong.cu", "broken.cu"])
        .finish()
        .exits(1, &phrases);
}

#[test]
fn a_gpu_that_cannot_run_the_build_is_explained() {
    let project = project(DEFAULT);
    project.run(["smoke", "--emit", "out"]).succeeds();
    let cases = [
        (11080, 80, "too old for CUDA 12.9"),
        (12090, 75, "no code for this architecture"),
        (12040, 120, "too old to compile the PTX"),
    ];
    for (version, arch, cause) in cases {
        with_driver(&project, version, arch, &["smoke", "--from", "out"])
            .finish()
            .exits(1, &["FAILED", cause, "help:"]);
        with_driver(&project, version, arch, &["doctor"]).finish().exits(1, &[cause, "help:"]);
    }
}

#[test]
fn the_stub_library_is_recognised() {
    let project = project(DEFAULT);
    std::os::unix::fs::symlink(
        project.prefix().join("lib/stubs/libcuda.so"),
        project.dir.join("libcuda.so.1"),
    )
    .unwrap();
    let doctor = project.cuclang(["doctor"]).env("LD_LIBRARY_PATH", ".").finish();
    doctor.exits(1, &["loaded in place of the driver", "out of LD_LIBRARY_PATH"]);
}

#[test]
fn a_header_from_the_host_fails_the_test() {
    let project = project(DEFAULT);
    let host = tempfile::tempdir().unwrap();
    fs::write(host.path().join("vector"), "#include_next <vector>").unwrap();
    project.cuclang(["smoke"]).env("CPATH", host.path()).finish().exits(1, &["read a header of the host"]);
}

/// Its Thrust needs a fix, and this LLVM refuses -fgpu-rdc with any CUDA.
#[test]
fn an_untested_pair_is_installed_once_it_has_compiled() {
    let mut project = project(DEFAULT);
    project.mirror = std::env::var("CUCLANG_MIRROR").unwrap_or_default();
    project.write("cuclang.toml", include_str!("../../matrix.toml"));
    project.write("cuclang.lock", include_str!("../../matrix.lock"));
    let install = ["install", "--locked", "--toolchain=llvm23-cuda12.0", "--prefix=copy"];
    project.run(install).exits(0, &["Probing the untested CUDA 12.0", "Installed"]);
}
