//! The version of an LLVM or a CUDA, read from its files. Nothing of it is run.

use std::path::Path;

use memchr::memmem;

use crate::base::version::Version;

/// The major versions that have their own headers there, or the one that `bin/clang` leads to.
pub fn llvm(root: &Path) -> Vec<Version> {
    let folders =
        ["lib/clang", "lib64/clang"].into_iter().flat_map(|dir| root.join(dir).read_dir()).flatten();
    let with_headers = folders.flatten().filter(|folder| folder.path().join("include").is_dir());
    let versions = with_headers.filter_map(|folder| folder.file_name().to_str()?.parse::<Version>().ok());
    let clang = root.join("bin/clang").canonicalize().unwrap_or_default();
    let named = clang.to_str().and_then(|path| path.rsplit_once("/clang-")?.1.parse::<u32>().ok());
    versions
        .map(|version| version.major())
        .filter(|major| named.is_none_or(|named| named == *major))
        .map(Version::from)
        .collect()
}

/// What `clang --version` would print, from the program or the library that holds its code.
pub fn of_clang(binary: &[u8]) -> Option<Version> {
    const MARK: &str = "Clang ";
    let mut mentions =
        memmem::find_iter(binary, MARK).filter_map(|start| number_after(&binary[start..], MARK));
    mentions.find(|version| version.precision() == 3)
}

pub fn cuda(root: &Path) -> Vec<Version> {
    let header = root.join("include/cuda.h");
    let bytes = header.is_file().then(|| std::fs::read(header).ok()).flatten();
    bytes.and_then(|bytes| of_cuda_header(&bytes)).into_iter().collect()
}

pub fn of_cuda_header(header: &[u8]) -> Option<Version> {
    let number = number_after(header, "#define CUDA_VERSION ")?.major();
    Some((number / 1000, number % 1000 / 10).into())
}

/// What `ptxas --version` would print.
pub fn of_ptxas(program: &[u8]) -> Option<Version> {
    let banner = memmem::find(program, b"Cuda compilation tools, release ")?;
    number_after(&program[banner..], ", V")
}

fn number_after(bytes: &[u8], mark: &str) -> Option<Version> {
    let rest = bytes[memmem::find(bytes, mark.as_bytes())? + mark.len()..].trim_ascii_start();
    let length = rest.iter().take_while(|byte| byte.is_ascii_digit() || **byte == b'.').count();
    str::from_utf8(&rest[..length]).ok()?.parse().ok()
}
