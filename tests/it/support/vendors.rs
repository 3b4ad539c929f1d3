//! Archives and indexes in the layouts of NVIDIA's and LLVM's servers.

use std::collections::BTreeMap;
use std::io::Write;

use serde_json::{Value, json};
use sha2::{Digest, Sha256};
use tar::{EntryType, Header};

use super::channel::{Channel, Package};

/// Every file, by its path on a server.
pub type Files = BTreeMap<String, Vec<u8>>;

pub struct Tarball {
    top: String,
    tar: tar::Builder<Vec<u8>>,
}

impl Tarball {
    pub fn new(top: &str) -> Self {
        Self { top: top.to_owned(), tar: tar::Builder::new(Vec::new()) }
    }

    pub fn files(mut self, paths: &str) -> Self {
        paths.split(' ').for_each(|path| self.add(path, 0o755, path.as_bytes()));
        self
    }

    pub fn add(&mut self, path: &str, mode: u32, bytes: &[u8]) {
        let mut header = Header::new_gnu();
        header.set_mode(mode);
        header.set_size(bytes.len() as u64);
        self.tar.append_data(&mut header, format!("{}/{path}", self.top), bytes).unwrap();
    }

    pub fn link(&mut self, path: &str, target: &str) {
        let mut header = Header::new_gnu();
        header.set_entry_type(EntryType::Symlink);
        header.set_size(0);
        self.tar.append_link(&mut header, format!("{}/{path}", self.top), target).unwrap();
    }

    /// Compressed as the file's name says: xz in many blocks, txz in many streams, and zstd with LLVM's 1 GiB window.
    pub fn pack(self, name: &str) -> Vec<u8> {
        let tar = self.tar.into_inner().unwrap();
        macro_rules! through {
            ($encoder:expr) => {{
                let mut encoder = $encoder;
                encoder.write_all(&tar).unwrap();
                encoder.finish().unwrap()
            }};
        }
        match name.rsplit('.').next().unwrap() {
            "xz" => through!(liblzma::write::XzEncoder::new_parallel(Vec::new(), 0)),
            "txz" => tar.chunks(1024).flat_map(|part| liblzma::encode_all(part, 0).unwrap()).collect(),
            "gz" => through!(flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::fast())),
            "zst" => {
                let mut encoder = zstd::Encoder::new(Vec::new(), 1).unwrap();
                encoder.window_log(30).unwrap();
                through!(encoder)
            }
            _ => tar,
        }
    }
}

pub fn sha256(bytes: &[u8]) -> String {
    hex::encode(Sha256::digest(bytes))
}

/// The channel that supplies what the vendors do not.
pub fn channel() -> Channel {
    let others =
        [("libzlib", "1.3"), ("zstd", "1.5"), ("ncurses", "5.9"), ("ncurses", "6.5"), ("nccl", "2.28")];
    let for_lld = [("libxml2", "2.13.9"), ("libxml2", "2.15.0"), ("icu", "70.1"), ("icu", "78.1")];
    others
        .into_iter()
        .chain(for_lld)
        .fold(Channel::minimal(), |channel, (name, version)| channel.with(Package::new(name, version)))
}

/// One release of CUDA for both platforms. `fill` gives each component its files.
pub fn cuda_release(
    label: &str,
    components: &[(&str, &str)],
    fill: impl Fn(&str, Tarball) -> Tarball,
) -> Files {
    let mut files = Files::new();
    let mut index = json!({"release_date": "2026-01-01", "release_label": label});
    for (name, version) in components {
        let stem = format!("{name}-linux-x86_64-{version}-archive");
        let path = format!("{name}/linux-x86_64/{stem}.tar.xz");
        let bytes = fill(name, Tarball::new(&stem).files("LICENSE")).pack(&path);
        let file = json!({"relative_path": path, "sha256": sha256(&bytes), "size": bytes.len().to_string()});
        index[name] = json!({"name": name, "version": version, "linux-x86_64": file, "linux-sbsa": file});
        files.insert(format!("/nvidia-redist/cuda/redist/{path}"), bytes);
    }
    files.insert(format!("/nvidia-redist/cuda/redist/redistrib_{label}.json"), index.to_string().into());
    files
}

pub fn small_cuda(label: &str, components: &str) -> Files {
    let components: Vec<_> = components.split(' ').map(|name| (name, label)).collect();
    cuda_release(label, &components, |name, tarball| match name {
        "cuda_nvcc" => tarball.files("bin/fatbinary bin/nvcc bin/ptxas nvvm/bin/cicc"),
        _ => tarball.files(&format!("include/{name}.h lib/{name}.so lib/{name}_static.a")),
    })
}

/// A release with one archive, listed with or without its digest.
pub fn llvm_release(version: &str, asset: &str, bytes: Vec<u8>, has_digest: bool) -> Files {
    let digest = if has_digest { format!("sha256:{}", sha256(&bytes)).into() } else { Value::Null };
    let listing = json!({"assets": [{"name": format!("{asset}.sig"), "size": 1}, {"name": asset, "size": bytes.len(), "digest": digest}]});
    Files::from([
        (format!("/llvm-index/llvmorg-{version}"), listing.to_string().into()),
        (format!("/llvm-releases/llvmorg-{version}/{asset}"), bytes),
    ])
}

pub fn small_llvm(major: &str, asset: &str) -> Vec<u8> {
    let mut tarball = Tarball::new(asset.split(".tar").next().unwrap()).files(&format!(
        "bin/clang-{major} bin/clangd bin/flang bin/lld include/llvm/Support/LICENSE.TXT lib/libLLVMCore.a \
         lib/libclang-cpp.so lib/clang/{major}/include/__clang_cuda_runtime_wrapper.h"
    ));
    tarball.link("bin/clang", &format!("clang-{major}"));
    tarball.link("bin/clang++", "clang");
    tarball.link("bin/ld.lld", "lld");
    tarball.pack(asset)
}
