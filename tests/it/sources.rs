//! NVIDIA's and LLVM's releases, private builds and channels, on a server with their layouts.

use std::fs;

use itertools::{Itertools, iproduct};
use serde_json::Value;

use crate::support::channel::{Channel, Package};
use crate::support::server::Server;
use crate::support::vendors::{Files, channel, llvm_release, sha256, small_cuda, small_llvm};
use crate::support::{MANIFEST, Project, manifest};

const UPSTREAM: &str = "source = 'upstream'";
const CUDA_12: &str = "cuda_nvcc cuda_cudart cuda_cccl libcurand libcublas libcusparse libnvjitlink cuda_gdb";

fn serve(parts: impl IntoIterator<Item = Files>) -> Server {
    Server::start(parts.into_iter().chain([channel().files()]).flatten().collect())
}

fn small_release(version: &str, asset: &str, has_digest: bool) -> Files {
    llvm_release(version, asset, small_llvm(&version[..2], asset), has_digest)
}

/// The lock's archives from one source.
fn locked(project: &Project, source: &str) -> Vec<Value> {
    let lock: Value = toml::from_str(&project.read("cuclang.lock")).unwrap();
    lock["archive"]
        .as_array()
        .unwrap()
        .iter()
        .filter(|archive| archive["source"] == source)
        .cloned()
        .collect()
}

fn field(archives: &[Value], name: &str) -> String {
    archives.iter().map(|archive| archive[name].as_str().unwrap()).join(" ")
}

#[test]
fn nvidias_components_make_one_pruned_toolkit() {
    let server = serve([small_cuda("12.9.0", CUDA_12), small_cuda("12.9.1", CUDA_12)]);
    let text =
        manifest("version = 22", &format!("version = 12.9\n{UPSTREAM}\nlibraries = ['cusparse', 'nccl']"));
    let project = Project::new(&text, &server.url);
    let root = project.prefix();
    let archives = locked(&project, "nvidia-redist");
    assert_eq!(
        field(&archives, "name"),
        "cuda_cccl cuda_cudart cuda_nvcc libcurand libcusparse libnvjitlink"
    );
    assert!(field(&locked(&project, "conda-forge"), "name").contains("nccl"));
    for kept in [
        "bin/ptxas",
        "include/libcurand.h",
        "lib64/libcusparse.so",
        "lib/cuda_cudart_static.a",
        "share/licenses/cuda_nvcc/LICENSE",
    ] {
        assert!(root.join(kept).exists(), "{kept}");
    }
    for pruned in ["nvvm/bin/cicc", "lib/libcurand.so", "lib/libcusparse_static.a"] {
        assert!(!root.join(pruned).exists(), "{pruned}");
    }
    assert!(root.join("bin/nvcc").is_symlink());
    project.write("cuclang.toml", &text.replace("nccl", "cusparse-static"));
    assert!(project.prefix().join("lib/libcusparse_static.a").exists());

    server.serve(
        [small_cuda("12.9.1", CUDA_12), small_cuda("12.9.2", CUDA_12), channel().files()]
            .into_iter()
            .flatten()
            .collect(),
    );
    project.write("cuclang.toml", &text.replace("nccl", "cublas"));
    project.run(["lock"]).exits(0, &["CUDA 12.9.1"]);
    project.run(["lock", "--update"]).exits(0, &["CUDA 12.9.2"]);
    project.write("cuclang.toml", &text.replace("12.9", "'12.9.1'"));
    project.run(["lock"]).exits(0, &["CUDA 12.9.1"]);
    project.write("cuclang.toml", &text.replace("nccl", "cufft"));
    project.run(["lock"]).exits(2, &["has no libcufft", "cuda.libraries"]);
    project.write("cuclang.toml", &text.replace("12.9", "12.6"));
    project.run(["lock"]).exits(2, &["no index of NVIDIA's for CUDA 12.6"]);
}

#[test]
fn later_indexes_may_rename_split_and_name_no_licence() {
    let server = serve([small_cuda(
        "13.4.1",
        "cuda_nvcc cuda_cudart cccl libcurand cuda_crt libnvvm cuda_culibos libnvptxcompiler",
    )]);
    let project =
        Project::new(&manifest("version = 22", &format!("version = 13.4\n{UPSTREAM}")), &server.url);
    project.run(["lock"]).succeeds();
    let names = field(&locked(&project, "nvidia-redist"), "name");
    assert_eq!(names, "cccl cuda_crt cuda_cudart cuda_culibos cuda_nvcc libcurand libnvvm");
}

#[test]
#[ignore = "needs NVIDIA_INDEXES, a folder of NVIDIA's redistrib_*.json"]
fn nvidias_own_indexes_resolve() {
    let dir = std::path::PathBuf::from(std::env::var_os("NVIDIA_INDEXES").unwrap());
    let read = |name: &str| fs::read(dir.join(name)).unwrap();
    let cudnn = read("cudnn_redistrib_9.14.0.json");
    let always = "cuda_cccl cuda_cudart cuda_cuobjdump cuda_cupti cuda_nvcc cuda_nvdisasm cuda_nvml_dev cuda_nvprune \
                  cuda_nvrtc cuda_nvtx cuda_profiler_api cuda_sanitizer_api libcublas libcufft libcurand libcusolver libcusparse libnpp";
    let releases = [
        ("11.8.0", "", ""),
        ("12.4.1", "'cudnn', 'cufile', 'nvjpeg'", "cudnn libcufile libnvjitlink libnvjpeg"),
        ("12.9.1", "'cudnn', 'cufile', 'nvjpeg'", "cudnn libcufile libnvjitlink libnvjpeg"),
        ("13.0.2", "'cudnn', 'nvjitlink'", "cudnn libnvjitlink cuda_crt cuda_culibos libnvvm"),
    ];
    let platforms = [("linux-64", "linux-x86_64"), ("linux-aarch64", "linux-sbsa")];
    for ((label, libraries, more), (platform, key)) in iproduct!(releases, platforms) {
        let index = read(&format!("redistrib_{label}.json"));
        let server = serve([Files::from([
            (format!("/nvidia-redist/cuda/redist/redistrib_{label}.json"), index.clone()),
            ("/nvidia-redist/cudnn/redist/redistrib_9.14.0.json".into(), cudnn.clone()),
        ])]);
        let cuda = format!(
            "version = {}\n{UPSTREAM}\nlibraries = ['compute-sanitizer', 'cufft', 'cuobjdump', 'cupti', 'curand', 'cusolver', \
             'npp', 'nvml', 'nvprune', 'nvrtc', 'nvtx', 'profiler-api', {libraries}]\n[host]\nplatforms = '{platform}'",
            &label[..4]
        );
        let project = Project::new(&manifest("version = 22", &cuda), &server.url);
        project.run(["lock"]).succeeds();
        let archives = locked(&project, "nvidia-redist");
        assert_eq!(
            field(&archives, "name"),
            format!("{always} {more}").split_whitespace().sorted().join(" ")
        );
        for archive in archives {
            let name = archive["name"].as_str().unwrap();
            let (product, bytes) = if name == "cudnn" { (name, &cudnn) } else { ("cuda", &index) };
            let component = &serde_json::from_slice::<Value>(bytes).unwrap()[name];
            let listed = if name == "cudnn" {
                &component[key][format!("cuda{}", &label[..2])]
            } else {
                &component[key]
            };
            assert_eq!(
                archive["file"],
                format!("{product}/redist/{}", listed["relative_path"].as_str().unwrap())
            );
            assert_eq!(listed["size"], archive["size"].to_string());
            let facts = [&listed["sha256"], &component["version"], &component["license"]];
            assert_eq!([&archive["sha256"], &archive["version"], &archive["license"]], facts);
        }
    }
}

#[test]
fn llvms_archives_are_found_under_every_name_with_the_libraries_they_need() {
    let cases = [
        ("18.1.7", "linux-64", "clang+llvm-18.1.7-x86_64-linux-gnu-ubuntu-18.04.tar.xz", "ncurses-5.9"),
        ("19.1.2", "linux-aarch64", "clang+llvm-19.1.2-aarch64-linux-gnu.tar.xz", "libxml2-2.13"),
        ("21.1.0", "linux-aarch64", "LLVM-21.1.0-Linux-ARM64.tar.xz", "libzlib"),
        ("22.1.3", "linux-64", "LLVM-22.1.3-Linux-X64.tar.xz", "libxml2-2.13"),
        ("23.1.1", "linux-64", "LLVM-23.1.1-Linux-X64.tar.zst", "icu-70"),
    ];
    for (version, platform, asset, library) in cases {
        let server = serve([small_release(version, asset, true)]);
        let llvm = format!("version = '{version}'\ntools = 'lld'\n{UPSTREAM}");
        let cuda = format!("version = 12.9\n[host]\nlibstdcxx = 14\nplatforms = '{platform}'");
        let project = Project::new(&manifest(&llvm, &cuda), &server.url);
        project.run(["bundle", "--output", "bundle.tar"]).succeeds();
        assert_eq!(field(&locked(&project, "llvm-releases"), "file"), format!("llvmorg-{version}/{asset}"));
        assert!(project.read("cuclang.lock").contains(library));
        if platform == "linux-64" {
            fs::remove_dir_all(&project.home).unwrap();
            project.run(["install", "--offline", "--from", "bundle.tar"]).succeeds();
            let root = project.prefix();
            assert_eq!(
                fs::read_to_string(root.join("bin/clang.real")).unwrap(),
                format!("bin/clang-{}", &version[..2])
            );
            assert!(root.join("bin/ld.lld").exists() && root.join("share/licenses/llvm-project").exists());
            for pruned in ["bin/flang", "bin/clangd", "lib/libLLVMCore.a", "lib/libclang-cpp.so"] {
                assert!(!root.join(pruned).exists(), "{pruned}");
            }
        }
    }
}

#[test]
fn an_llvm_archives_digest_is_published_known_or_pinned() {
    let asset = |version| format!("LLVM-{version}-Linux-X64.tar.xz");
    let releases =
        [("20.1.1", false), ("22.1.8", true), ("23.1.6", false), ("23.1.7", true), ("23.1.8", true)];
    let server =
        serve(releases.map(|(version, has_digest)| small_release(version, &asset(version), has_digest)));
    let project = Project::new("", &server.url);
    let lock = |llvm: &str| {
        project.write("cuclang.toml", &manifest(&format!("{UPSTREAM}\n{llvm}"), "version = 12.9"));
        project.run(["lock"])
    };
    lock("version = 23").exits(0, &["LLVM 23.1.8"]);
    lock("version = '20.1.1'").exits(2, &["no digest of LLVM-20.1.1-Linux-X64.tar.xz", "llvm.sha256"]);
    lock("version = '20.1.2'").exits(2, &["found no archive of LLVM 20.1.2"]);
    let pin = |version| {
        format!("version = '{version}'\nsha256 = '{}'", sha256(&small_llvm("20", &asset("20.1.1"))))
    };
    lock(&pin("23.1.7")).exits(1, &["two digests"]);
    lock(&pin("23.1.6")).succeeds();
    lock("version = 22.2").exits(2, &["found no archive of LLVM 22.2"]);
    lock(&pin("20.1.1")).succeeds();
    project.run(["install"]).succeeds();
    // The table has the real archive's digest, which the server's stand-in lacks.
    lock("version = 22").exits(0, &["LLVM 22.1.8"]);
    project.run(["install"]).exits(1, &["not the pinned file", "not df0e1ecf"]);
}

#[test]
fn a_private_build_is_verified_checked_and_mirrored() {
    let bytes = small_llvm("22", "build.txz");
    let server = serve([Files::from([("/my%20builds/build.txz".into(), bytes.clone())])]);
    let llvm =
        format!("version = 22\nurl = '{}/my builds/build.txz'\nsha256 = '{}'", server.url, sha256(&bytes));
    let text = manifest(&llvm, "version = 12.9");
    let mut project = Project::new(&text, "");
    project.write("config.toml", &format!("mirrors.conda-forge = '{}/conda-forge'", server.url));
    project.run(["mirror", "copy"]).succeeds();
    project.write("cuclang.toml", &text.replace(&sha256(&bytes), &sha256(b"")));
    project.run(["lock"]).exits(1, &["not the pinned file", "`sha256` in the manifest"]);
    project.write("cuclang.toml", &text.replace("= 22", "= 21"));
    project.run(["install"]).exits(2, &["has no lib/clang/21/include", "check `version`"]);
    project.write("cuclang.toml", &text.replace("= 22", "= '22.1.4'"));
    project.run(["install"]).exits(2, &["do not show that it is 22.1.4"]);
    project.write("cuclang.toml", &text.replace("[cuda]", "tools = 'clang-format'\n[cuda]"));
    project.run(["install"]).exits(2, &["has no bin/clang-format"]);
    project.assert_nothing_installed();

    server.serve([].into());
    project.write("cuclang.toml", &text);
    project.mirror = project.file_url("copy");
    fs::remove_dir_all(&project.home).unwrap();
    assert!(project.prefix().join("bin/clang.real").exists());
}

#[test]
fn a_url_is_locked_only_if_it_serves_what_its_digest_names() {
    let (old, new) = (small_llvm("30", "v1.tar"), small_llvm("30", "v2.tar"));
    let files = [
        ("/v1.tar", &old[..]),
        ("/v2.tar", &new),
        ("/v1.tar?ref=2", &new),
        ("/moved.tar", &old),
        ("/page.tar", b"<p>Log in"),
    ];
    let server = serve([files.map(|(path, bytes)| (path.into(), bytes.into())).into()]);
    let mut project = Project::new("", "");
    project.write("config.toml", &format!("mirrors.conda-forge = '{}/conda-forge'", server.url));
    let install = |project: &Project, file: &str| {
        let llvm = format!("version = 30\nurl = '{}/{file}'\nsha256 = '{}'", server.url, sha256(&old));
        project.write("cuclang.toml", &manifest(&llvm, "version = 12.9"));
        project.run(["install"])
    };
    install(&project, "v1.tar").succeeds();
    let lock = project.read("cuclang.lock");
    for file in ["v2.tar", "v1.tar?ref=2", "page.tar"] {
        install(&project, file).exits(1, &["not the pinned file", "`sha256` in the manifest"]);
        assert_eq!(project.read("cuclang.lock"), lock);
    }
    let downloads = project.stored("downloads").len();
    install(&project, "moved.tar").succeeds();
    assert_eq!(project.stored("downloads").len(), downloads);

    // One request learns the size and one fetches the file, for the lock and the install alike.
    project.home = project.dir.join("another store");
    let asked = || server.requests().iter().filter(|request| request.path == "/v1.tar").count();
    let before = asked();
    install(&project, "v1.tar").succeeds();
    assert_eq!(asked() - before, 2);
}

#[test]
fn a_private_channel_comes_before_conda_forge() {
    let tool = |text: &str| Package::new("tool", "1").file("bin/tool", text.as_bytes());
    let private = Channel::default().with(tool("ours")).files();
    let private = Server::start(
        private.into_iter().map(|(path, bytes)| (path.replace("/conda-forge", "/x"), bytes)).collect(),
    );
    let public = Server::start(Channel::minimal().with(tool("theirs")).files());
    let project =
        Project::new(&format!("{MANIFEST}[conda]\nchannels = ['my-team']\n[packages]\ntool = '*'"), "");
    project.write(
        "config.toml",
        &format!("[mirrors]\nconda-forge = '{}/conda-forge'\nmy-team = '{}/x/'", public.url, private.url),
    );
    assert_eq!(fs::read(project.prefix().join("bin/tool")).unwrap(), b"ours");
    project.write("config.toml", &format!("mirrors.conda-forge = '{}/conda-forge'", public.url));
    project.run(["lock", "--update"]).exits(1, &["no address is known for the channel my-team", "[mirrors]"]);
    assert_eq!(field(&locked(&project, "my-team"), "name"), "tool");
    assert!(!project.read("cuclang.lock").contains("127.0.0.1"));
    project.write("config.toml", &format!("[mirrors]\nmy-team = '{0}'\nnvidia = '{0}'", private.url));
    project
        .run(["doctor"])
        .exits(0, &["my-team's archives", "mirrors.nvidia is a private channel", "nvidia-redist"]);
}

#[test]
fn a_written_mirror_gives_the_same_lock_and_installs_with_no_server() {
    let asset = "LLVM-22.1.3-Linux-X64.tar.xz";
    let server = serve([small_cuda("12.9.1", CUDA_12), small_release("22.1.3", asset, true)]);
    let upstream =
        manifest(&format!("version = '22.1.3'\n{UPSTREAM}"), &format!("version = 12.9\n{UPSTREAM}"));
    let writer = Project::new("", &server.url);
    let write = |text: &str| {
        writer.write("cuclang.toml", text);
        writer.run(["mirror", "copy"]).succeeds();
        (text.to_owned(), writer.read("cuclang.lock"))
    };
    let written = [write(&upstream), write(MANIFEST)];
    server.serve([].into());
    for (text, lock) in written {
        let reader = Project::new(&text, &writer.file_url("copy"));
        reader.run(["install", "--offline"]).succeeds();
        assert_eq!(reader.read("cuclang.lock"), lock);
    }
}

#[test]
fn sources_that_cannot_be_are_explained() {
    let digest = sha256(b"");
    let cases = [
        ("version = 22\nsource = 'upsteam'".into(), "version = 12.9", "did you mean `upstream`?"),
        (format!("{UPSTREAM}\npath = 'x'"), "version = 12.9", "only one of"),
        ("version = 22\nurl = 'http://127.0.0.1/a.tar'".into(), "version = 12.9", "needs its `sha256`"),
        (format!("version = 22\nsha256 = '{digest}'"), "version = 12.9", "goes with `url`"),
        (
            format!("version = 22\nurl = 'http://127.0.0.1/a.zip'\nsha256 = '{digest}'"),
            "version = 12.9",
            ".tar.xz",
        ),
        (
            format!("version = 22\nurl = 'http://me:marker@127.0.0.1/a.tar'\nsha256 = '{digest}'"),
            "version = 12.9",
            "netrc",
        ),
        ("path = 'nowhere'".into(), "version = 12.9", "nowhere does not exist or is empty"),
        ("version = 22\npath = 'x'".into(), "version = 12.9\n[matrix]\nllvm = 21", "cannot have others"),
        ("version = 22".into(), "version = 11.8", "source = \"upstream\""),
        (
            "version = 22".into(),
            "version = 12.9\n[conda]\nchannels = 'http://127.0.0.1/t/marker/x'",
            "[mirrors]",
        ),
    ];
    for (llvm, cuda, phrase) in cases {
        let project = Project::new(&manifest(&llvm, cuda), "file:///nowhere");
        assert!(!project.run(["lock"]).exits(2, &[phrase]).stderr.contains("marker"));
    }
}
