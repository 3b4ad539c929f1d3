//! An LLVM or CUDA that is already on the machine.

use std::fs;
use std::os::unix::fs::{PermissionsExt, symlink};

use crate::support::server::Server;
use crate::support::vendors::channel;
use crate::support::{Project, listing, manifest};

/// Each program leaves a file behind if it is run.
fn with_folders(llvm: &str, cuda: &str) -> (Project, Server) {
    let server = Server::start(channel().files());
    let project = Project::new(
        &manifest(&format!("path = 'llvm'\n{llvm}"), &format!("path = 'cuda'\n{cuda}")),
        &server.url,
    );
    let programs = "llvm/bin/clang-30 cuda/bin/ptxas cuda/bin/fatbinary cuda/bin/nvlink cuda/bin/nvcc";
    for program in programs.split(' ') {
        project.write(program, "#!/bin/sh\ntouch ran # Cuda compilation tools, release 12.6, V12.6.85\n");
        fs::set_permissions(project.dir.join(program), PermissionsExt::from_mode(0o755)).unwrap();
    }
    project.write("llvm/lib/clang/30/include/__clang_cuda_runtime_wrapper.h", "");
    project.write("cuda/nvvm/libdevice/libdevice.10.bc", "");
    project.write("cuda/targets/x86_64-linux/include/cuda.h", "#define CUDA_VERSION 12060\r\n");
    for library in ["libcudart_static.a", "libcublas.so.12", "libcufft.so"] {
        project.write(&format!("cuda/targets/x86_64-linux/lib/{library}"), library);
    }
    let links = [
        ("llvm/bin/clang", "clang-30"),
        ("cuda/include", "targets/x86_64-linux/include"),
        ("cuda/lib64", "targets/x86_64-linux/lib"),
        ("cuda/lib64/libcublas.so", "libcublas.so.12"),
        ("cuda/include/linked", "../../../nvvm"),
        ("cuda/include/loop", "."),
        ("cuda/include/private.h", "../../../../cuclang.toml"),
    ];
    links.iter().for_each(|(path, target)| symlink(target, project.dir.join(path)).unwrap());
    (project, server)
}

#[test]
fn folders_are_copied_and_none_of_their_programs_is_run() {
    let (project, _server) = with_folders("", "libraries = 'cublas'");
    for command in ["check", "lock", "install", "env"] {
        project.run([command]).succeeds();
    }
    assert!(!project.dir.join("ran").exists());
    let lock = project.read("cuclang.lock");
    assert!(lock.contains("llvm30-cuda12.6") && !lock.contains(project.dir.to_str().unwrap()));
    let root = project.prefix();
    assert_eq!(fs::read(root.join("lib/libcublas.so")).unwrap(), b"libcublas.so.12");
    assert!(root.join("include/linked/libdevice/libdevice.10.bc").exists());
    assert!(!root.join("lib/libcufft.so").exists() && !root.join("include/private.h").exists());
    assert!(fs::read_to_string(root.join("share/cuclang/driver.conf")).unwrap().contains("cuda 12.6.85"));
}

#[test]
fn a_fix_whose_header_has_been_renamed_is_not_skipped() {
    let (project, _server) = with_folders("version = 30", "version = 12.6");
    project.write("llvm/lib/clang/30/include/__clang_cuda_runtime_wrapper.h", "#include <renamed.h>");
    project.run(["install"]).exits(2, &["the fix `mul24` does not fit", "--without-fix mul24"]);
    project.assert_nothing_installed();
}

#[test]
fn a_change_under_the_lock_is_noticed() {
    let (project, _server) = with_folders("version = 30", "version = 12.6");
    project.write("llvm/lib/clang/30/include/__clang_cuda_math.h", "");
    project.run(["install"]).exits(2, &["the fix `scalbln` does not fit", "left out 1 link"]);
    project.assert_nothing_installed();
    project.run(["install", "--without-fix=scalbln"]).exits(2, &["`fast-math`"]);
    project.run(["install", "--without-fix=scalbln", "--without-fix=fast-math"]).succeeds();
    fs::remove_file(project.dir.join("llvm/lib/clang/30/include/__clang_cuda_math.h")).unwrap();
    let before = project.whole_root();
    let header = "llvm/lib/clang/30/include/__clang_cuda_runtime_wrapper.h";
    for unimportant in [header, "llvm/bin/opt"] {
        project.write(unimportant, "");
        project.run(["lock", "--check"]).succeeds();
    }
    project.write(header, "// new");
    project
        .run(["run", "--locked", "true"])
        .exits(1, &["llvm has changed since it was locked", "`cuclang lock`"]);
    project.run(["install"]).exits(0, &["has changed"]);
    let after = project.whole_root();
    assert_ne!(after, before);
    assert_eq!(fs::read(after.join(&header[5..])).unwrap(), b"// new");

    fs::remove_dir_all(project.dir.join("llvm")).unwrap();
    assert_eq!(project.whole_root(), after);
    fs::create_dir(project.dir.join("llvm")).unwrap();
    project.run(["check"]).exits(0, &["llvm does not exist or is empty"]);
    assert_eq!(project.whole_root(), after);
    fs::remove_dir_all(&project.home).unwrap();
    project.run(["install"]).exits(2, &["llvm does not exist or is empty", "bundle"]);
}

#[test]
fn behind_an_air_gap_a_folder_is_locked_as_it_is_there() {
    let (mut project, server) = with_folders("", "");
    project.run(["mirror", "copy"]).succeeds();
    server.serve([].into());
    project.mirror = project.file_url("copy");
    let (written, lock) = (project.read("cuclang.lock"), project.dir.join("cuclang.lock"));
    fs::remove_file(&lock).unwrap();
    project.run(["lock"]).succeeds();
    assert_eq!(project.read("cuclang.lock"), written);

    project.write("cuda/include/new.h", "");
    assert!(project.prefix().join("include/new.h").exists());
    let repinned = project.read("cuclang.lock");
    fs::remove_file(&lock).unwrap();
    project.run(["lock"]).exits(0, &["cuda differs from the mirror's record"]);
    assert_eq!(project.read("cuclang.lock"), repinned);
}

#[test]
fn leftover_headers_do_not_pass_for_the_compilers_version() {
    let (project, _server) = with_folders("", "");
    fs::remove_file(project.dir.join("llvm/bin/clang")).unwrap();
    project.write("llvm/bin/clang", "Clang 3.8, Clang 29.1.7");
    project.write("llvm/lib/clang/29/include/__clang_cuda_runtime_wrapper.h", "");
    project.run(["install"]).exits(2, &["clang is 29.1.7, not 30", "llvm.version = \"29\""]);
    project.write("cuclang.toml", &project.read("cuclang.toml").replace("[cuda]", "version = 29\n[cuda]"));
    project.run(["install"]).exits(0, &["LLVM 29"]);
}

#[test]
fn links_that_lead_outside_are_named() {
    let (project, _server) = with_folders("", "");
    project.write("elsewhere/version.h", "");
    symlink(project.dir.join("elsewhere"), project.dir.join("cuda/include/cub")).unwrap();
    project.run(["install"]).exits(0, &["left out 2 links", "include/cub"]);
    assert!(!project.prefix().join("include/cub").exists());
    fs::rename(project.dir.join("cuda/bin/nvlink"), project.dir.join("nvlink")).unwrap();
    symlink("../../nvlink", project.dir.join("cuda/bin/nvlink")).unwrap();
    project.run(["install"]).exits(2, &["has no bin/nvlink", "outside the folder, such as bin/nvlink"]);
}

#[test]
fn a_folder_that_is_not_what_the_manifest_says_is_refused_before_any_download() {
    let cases = [
        ("version = 22", "", "holds LLVM 30, not 22"),
        ("", "version = 12.9", "holds CUDA 12.6, not 12.9"),
        ("tools = 'clangd'", "", "has no bin/clangd"),
        ("", "libraries = 'npp'", "remove \"npp\""),
    ];
    for (llvm, cuda, phrase) in cases {
        let (project, server) = with_folders(llvm, cuda);
        project.run(["install"]).exits(2, &[phrase]);
        assert!(server.archives_requested().is_empty());
    }
}

#[test]
fn a_lock_cannot_pass_a_projects_programs_off_as_a_makers() {
    let (project, _server) = with_folders("", "");
    project.run(["lock"]).succeeds();
    let lock = project.read("cuclang.lock");
    let disguised = lock
        .replace("\"path/", "\"llvm-releases/")
        .replace("source = \"path\"", "source = \"llvm-releases\"");
    for edited in [disguised, lock.replace("cuda = \"12.6\"", "cuda = \"12.8\"")] {
        project.write("cuclang.lock", &edited);
        project.run(["env", "--locked"]).exits(1, &["not those of the manifest"]);
    }
    assert!(!project.dir.join("ran").exists());
}

#[test]
fn a_toolchain_does_not_depend_on_where_its_folders_lie() {
    let [(first, _one), (second, _two)] = [(); 2].map(|()| with_folders("", ""));
    assert_eq!(listing(&first.whole_root()), listing(&second.whole_root()));
}
