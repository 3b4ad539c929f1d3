//! Real binaries, repacked in NVIDIA's and LLVM's layouts, and Debian's clang.

use std::fs;
use std::io::Read;
use std::path::Path;

use serde_json::Value;

use super::{DEFAULT, assert_self_contained, case, project};
use crate::support::vendors::{Files, Tarball, cuda_release, llvm_release};
use crate::support::{Finish, Project, manifest};

const CUDA_13: &str = "manifests/cuda13";
const ASSET: &str = "LLVM-22.1.0-Linux-X64.tar.xz";
const UPSTREAM: &str = "source = 'upstream'";

/// Adds the files of the lock's packages whose names begin so, under the names that `rename` gives.
fn repack(
    from: &Project,
    packages: &str,
    mut tarball: Tarball,
    rename: impl Fn(&str) -> Option<String>,
) -> Tarball {
    let lock: Value = toml::from_str(&from.read("cuclang.lock")).unwrap();
    let files =
        lock["toolchain"][0]["archives"].as_array().unwrap().iter().map(|file| file.as_str().unwrap());
    for file in files.filter(|file| packages.split(' ').any(|start| file.contains(&format!("/{start}")))) {
        let path = Path::new(env!("CARGO_TARGET_TMPDIR")).join("mirror/conda-forge").join(file);
        let mut zip = zip::ZipArchive::new(fs::File::open(path).unwrap()).unwrap();
        let payload = (0..zip.len())
            .find(|index| zip.by_index(*index).unwrap().name_raw().starts_with(b"pkg-"))
            .unwrap();
        let mut tar = tar::Archive::new(zstd::Decoder::new(zip.by_index(payload).unwrap()).unwrap());
        for mut entry in tar.entries().unwrap().map(Result::unwrap) {
            let Some(name) = rename(entry.path().unwrap().to_str().unwrap()) else { continue };
            match entry.link_name().unwrap().map(|target| target.to_str().unwrap().to_owned()) {
                Some(target) if target.contains('/') || target.ends_with("-22") => {}
                Some(target) => tarball.link(&name, &target),
                None if entry.header().entry_type().is_file() => {
                    let mut bytes = Vec::new();
                    entry.read_to_end(&mut bytes).unwrap();
                    tarball.add(&name, entry.header().mode().unwrap(), &bytes);
                }
                None => {}
            }
        }
    }
    tarball
}

fn nvidias(from: &str, label: &str, tools: &str) -> Files {
    let from = project(from);
    let before_13 = [("cuda_nvcc", "cuda-nvcc cuda-crt cuda-nvvm")];
    let from_13 = [("cuda_nvcc", "cuda-nvcc"), ("cuda_crt", "cuda-crt"), ("libnvvm", "cuda-nvvm")];
    let always = [
        ("cuda_cudart", "cuda-cudart cuda-driver cuda-culibos"),
        ("cuda_cccl", "cuda-cccl"),
        ("libcurand", "libcurand"),
    ];
    let parts = [if label < "13" { &before_13[..] } else { &from_13 }, &always].concat();
    let rename = |path: &str| {
        let is_kept = ["bin/", "targets/", "nvvm/libdevice"].iter().any(|start| path.starts_with(start));
        (is_kept && !path.contains("cudafe") && !path.contains("/nvvm/"))
            .then(|| path.replace("targets/x86_64-linux/", ""))
    };
    let components: Vec<_> = parts.iter().map(|(name, _)| (*name, tools)).collect();
    cuda_release(label, &components, |name, tarball| {
        repack(&from, parts.iter().find(|(part, _)| *part == name).unwrap().1, tarball, rename)
    })
}

/// LLVM links its own releases statically. These binaries bring the libraries that would be inside them.
fn llvms() -> Files {
    let programs = ["clang-linker-wrapper", "clang-nvlink-wrapper", "llvm-offload-binary", "llvm-ar"];
    let rename = |path: &str| match path.strip_prefix("bin/").and_then(|name| name.strip_suffix("-22")) {
        Some("clang") => Some(path.to_owned()),
        Some(name) => programs.contains(&name).then(|| format!("bin/{name}")),
        None => (path.starts_with("lib/clang/") || path.contains(".so.")).then(|| path.to_owned()),
    };
    let packages = "clang- llvm-tools libllvm libclang-cpp libxml2-16 libiconv liblzma";
    let mut tarball = repack(&project(DEFAULT), packages, Tarball::new("LLVM-22.1.0-Linux-X64"), rename);
    tarball.link("bin/clang", "clang-22");
    llvm_release("22.1.0", ASSET, tarball.pack(ASSET), true)
}

/// A project that takes the vendors' files from a folder, which is filled once.
fn from_vendors(llvm: &str, cuda: &str) -> Project {
    let cache = Path::new(env!("CARGO_TARGET_TMPDIR"));
    let (dir, mut project) = (cache.join("vendors"), project(DEFAULT));
    let turn = fs::File::create(cache.join("vendors.lock")).unwrap();
    turn.lock().unwrap();
    if !dir.exists() {
        let staging = tempfile::tempdir_in(cache).unwrap();
        for (path, bytes) in
            [llvms(), nvidias(DEFAULT, "12.9.1", "12.9.86"), nvidias(CUDA_13, "13.0.2", "13.0.88")]
                .into_iter()
                .flatten()
        {
            let path = staging.path().join(&path[1..]);
            fs::create_dir_all(path.parent().unwrap()).unwrap();
            fs::write(path, bytes).unwrap();
        }
        fs::rename(staging.keep(), &dir).unwrap();
    }
    let base = url::Url::from_file_path(dir).unwrap();
    let mirrors = ["nvidia-redist", "llvm-releases", "llvm-index"]
        .map(|source| format!("{source} = '{base}/{source}'\n"));
    project.write("config.toml", &format!("[mirrors]\n{}", mirrors.concat()));
    project.write("cuclang.toml", &manifest(llvm, cuda));
    // The channel's index is needed once, and the pins of the default lock keep downloads few.
    let mirror = std::mem::take(&mut project.mirror);
    project.cuclang(["mirror"]).arg(cache.join("mirror")).finish().succeeds();
    project.mirror = mirror;
    project
}

#[test]
fn upstream_llvm_works_with_upstream_cuda() {
    for cuda in ["12.9", "13.0"] {
        let project = from_vendors(
            &format!("version = '22.1.0'\n{UPSTREAM}"),
            &format!("version = {cuda}\n{UPSTREAM}"),
        );
        project.run(["smoke", "--all"]).succeeds();
        project.within("nvcc -rdc=true", &[case("f_rdc_main"), case("f_rdc_lib")]).succeeds();
        assert_self_contained(&project.whole_root());
    }
}

#[test]
fn the_channels_llvm_works_with_upstream_cuda_and_that_as_a_folder() {
    let project = from_vendors("version = 22", &format!("version = 12.9\n{UPSTREAM}"));
    project.run(["smoke", "--all"]).succeeds();
    project.within("nvcc --version", &[]).exits(0, &["V12.9.86"]);

    let unpack = r#"mkdir cuda; for archive in "$0"/*/*/*-12.9.86-*; do tar -xf "$archive" -C cuda --strip-components=1; done"#;
    let archives = concat!(env!("CARGO_TARGET_TMPDIR"), "/vendors/nvidia-redist/cuda/redist");
    std::process::Command::new("sh")
        .args(["-ec", unpack, archives])
        .current_dir(&project.dir)
        .finish()
        .succeeds();
    project.write("cuclang.toml", &manifest("version = 22", "path = 'cuda'"));
    project.cuclang(["smoke"]).env("CUCLANG_MIRROR", "").finish().exits(0, &["CUDA 12.9"]);
    project.within("nvcc --version", &[]).exits(0, &["V12.9.86"]);
}

#[test]
fn debians_clang_works_by_path_and_takes_its_libraries_along() {
    let project = from_vendors("path = '/usr/lib/llvm-19'", "version = 12.9");
    project.run(["smoke", "--all"]).exits(0, &["clang 19"]);
    let mut traced = project.bare(project.prefix().join("bin/clang++"));
    let trace = traced
        .env("LD_DEBUG", "libs")
        .args([case("a_plain"), "-o".into(), "a".into()])
        .finish()
        .succeeds()
        .stderr;
    let loaded =
        trace.lines().filter_map(|line| line.split_once("calling init: ")).map(|(_, path)| Path::new(path));
    let foreign = loaded.filter(|path| !path.starts_with(&project.home));
    assert!(foreign.map(|path| path.file_name().unwrap().to_str().unwrap()).all(super::is_glibc), "{trace}");
    project.run(["run", "--sandbox", "true"]).exits(2, &["needs glibc 2.3", "host.glibc"]);

    let newer = from_vendors("path = '/usr/lib/llvm-19'", "version = 12.9\n[host]\nglibc = 2.39");
    newer.run(["run", "--sandbox", "cuclang", "smoke"]).exits(0, &["compiled  kernel"]);
    newer.run(["install", "--prefix", "copy", "--own-loader"]).succeeds();
    newer.bare("copy/bin/clang++").args([case("a_plain"), "-o".into(), "a".into()]).finish().succeeds();
}
