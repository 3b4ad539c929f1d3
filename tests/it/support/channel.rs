//! A generated channel whose packages have the real names and next to no contents.

use std::collections::BTreeMap;
use std::io::{Cursor, Write};

use serde_json::{Value, json};
use sha2::{Digest, Sha256};
use tar::{EntryType, Header};
use zip::write::{SimpleFileOptions, ZipWriter};

#[derive(Default)]
pub struct Channel(Vec<Package>);

#[derive(Clone)]
pub struct Package {
    name: String,
    version: String,
    depends: Vec<String>,
    entries: Vec<(Header, Vec<u8>)>,
    paths: Vec<Value>,
    pub format: Format,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Format {
    Conda,
    /// A zip whose members' sizes follow their data.
    CondaUnsized,
    TarBz2,
}

impl Channel {
    /// Enough for LLVM 22 with CUDA 12.9.
    pub fn minimal() -> Self {
        let others = [
            ("cuda-version", "12.9"),
            ("cuda-nvcc-dev_linux-64", "12.9.86"),
            ("cuda-cudart-dev_linux-64", "12.9.79"),
            ("cuda-driver-dev_linux-64", "12.9.79"),
            ("ld_impl_linux-64", "2.46"),
            ("sysroot_linux-64", "2.28"),
            ("sysroot_linux-64", "2.34"),
            ("libstdcxx-devel_linux-64", "14.4.0"),
            ("libgcc-devel_linux-64", "14.4.0"),
        ];
        let system = "bash binutils_impl_linux-64 bubblewrap bzip2 ca-certificates coreutils curl diffutils findutils gawk git \
                      grep gzip libgcc libstdcxx make patch pkgconf sed tar unzip which xz-tools";
        let others = others.into_iter().chain(system.split(' ').map(|name| (name, "1")));
        let tools = Package::new("cuda-nvcc-tools", "12.9.86").file("bin/fatbinary", b"");
        Self(others.map(|(name, version)| Package::new(name, version)).collect())
            .with(tools)
            .with_llvm("22.1.0")
    }

    pub fn with_llvm(self, version: &str) -> Self {
        let major = &version[..2];
        let mut clang = Package::new(&format!("clang-{major}"), version)
            .file(&format!("bin/clang-{major}"), &noise(300_000));
        clang.depends.push(format!("compiler-rt{major}"));
        self.with(clang)
            .with(Package::new(&format!("compiler-rt{major}"), version))
            .with(Package::new(&format!("libllvm{major}"), version))
            .with(Package::new(&format!("llvm-tools-{major}"), version))
            .with(Package::new("clang-tools", version).file("bin/clangd", b"clangd"))
    }

    pub fn with(mut self, package: Package) -> Self {
        self.0.push(package);
        self
    }

    /// Every file, by its path on a server.
    pub fn files(&self) -> BTreeMap<String, Vec<u8>> {
        let mut files = BTreeMap::new();
        for subdir in ["linux-64", "linux-aarch64"] {
            let mut index = json!({"packages": {}, "packages.conda": {}});
            for package in &self.0 {
                let (section, extension) = if package.format == Format::TarBz2 {
                    ("packages", "tar.bz2")
                } else {
                    ("packages.conda", "conda")
                };
                let name = package.name.replace("linux-64", subdir);
                let file = format!("{name}-{}-default_0.{extension}", package.version);
                let bytes = package.archive();
                index[section][&file] = json!({
                    "name": name, "version": package.version, "build": "default_0", "build_number": 0,
                    "subdir": subdir, "depends": package.depends, "license": "MIT",
                    "size": bytes.len(), "sha256": hex::encode(Sha256::digest(&bytes)),
                });
                files.insert(format!("/conda-forge/{subdir}/{file}"), bytes);
            }
            files.insert(format!("/conda-forge/{subdir}/repodata.json"), index.to_string().into());
        }
        files.insert("/conda-forge/noarch/repodata.json".into(), r#"{"packages": {}}"#.into());
        files
    }
}

impl Package {
    pub fn new(name: &str, version: &str) -> Self {
        let (name, version) = (name.to_owned(), version.to_owned());
        Self {
            name,
            version,
            depends: Vec::new(),
            entries: Vec::new(),
            paths: Vec::new(),
            format: Format::Conda,
        }
        .file("info/licenses/LICENSE", b"terms")
    }

    pub fn needing(mut self, dependency: &str) -> Self {
        self.depends.push(dependency.into());
        self
    }

    pub fn file(self, path: &str, bytes: &[u8]) -> Self {
        self.entry(path, EntryType::Regular, "", bytes)
    }

    pub fn file_with_placeholder(mut self, path: &str, text: &str, placeholder: &str) -> Self {
        self.paths.push(json!({"_path": path, "path_type": "hardlink", "prefix_placeholder": placeholder, "file_mode": "text"}));
        self.file(path, text.as_bytes())
    }

    /// Writes the names into the header unchecked, as the `tar` crate would not.
    pub fn entry(mut self, path: &str, kind: EntryType, target: &str, bytes: &[u8]) -> Self {
        let mut header = Header::new_gnu();
        header.as_old_mut().name[..path.len()].copy_from_slice(path.as_bytes());
        header.as_old_mut().linkname[..target.len()].copy_from_slice(target.as_bytes());
        header.set_entry_type(kind);
        header.set_mode(0o4755);
        header.set_size(bytes.len() as u64);
        header.set_cksum();
        self.entries.push((header, bytes.to_vec()));
        self
    }

    fn archive(&self) -> Vec<u8> {
        // The name and version give each archive a digest of its own.
        let paths =
            json!({"paths": self.paths, "paths_version": 1, "of": [self.name, self.version]}).to_string();
        let mut tar = tar::Builder::new(Vec::new());
        for (header, bytes) in self.clone().file("info/paths.json", paths.as_bytes()).entries {
            tar.append(&header, &bytes[..]).unwrap();
        }
        let tar = tar.into_inner().unwrap();
        // The default time is the clock's, which would give one package many digests.
        let options = SimpleFileOptions::default()
            .last_modified_time(zip::DateTime::default())
            .compression_method(zip::CompressionMethod::Stored);
        let member = zstd::encode_all(&tar[..], 1).unwrap();
        macro_rules! zipped {
            ($writer:expr) => {{
                let mut zip = $writer;
                zip.start_file("pkg-test.tar.zst", options).unwrap();
                zip.write_all(&member).unwrap();
                zip.finish().unwrap().into_inner()
            }};
        }
        match self.format {
            Format::Conda => zipped!(ZipWriter::new(Cursor::new(Vec::new()))),
            Format::CondaUnsized => zipped!(ZipWriter::new_stream(Vec::new())),
            Format::TarBz2 => {
                let mut encoder = bzip2::write::BzEncoder::new(Vec::new(), bzip2::Compression::fast());
                encoder.write_all(&tar).unwrap();
                encoder.finish().unwrap()
            }
        }
    }
}

/// Bytes that do not compress, and are the same on every run.
pub fn noise(length: usize) -> Vec<u8> {
    (0u32..).flat_map(|block| Sha256::digest(block.to_le_bytes())).take(length).collect()
}
