//! The tar archives of NVIDIA, LLVM and private builds.

use std::io::{self, BufRead, Read};

use liblzma::bufread::XzDecoder;
use liblzma::stream::MtStreamBuilder;

use super::window;
use crate::base::parallel;

/// Where a licence text lies, besides the top folder. LLVM's releases have only this one.
pub const LLVM_LICENCE: &str = "include/llvm/Support/LICENSE.TXT";
/// The first names of a path that has no top folder.
const ROOTS: [&str; 11] = [
    "bin",
    "compute-sanitizer",
    "extras",
    "include",
    "info",
    "lib",
    "lib64",
    "libexec",
    "nvvm",
    "share",
    "targets",
];
/// Where an installed toolkit or LLVM keeps what a toolchain has in `include` and `lib`.
pub const ALIASES: [(&str, &str); 8] = [
    ("lib64", "lib"),
    ("targets/x86_64-linux/include", "include"),
    ("targets/x86_64-linux/lib", "lib"),
    ("targets/sbsa-linux/include", "include"),
    ("targets/sbsa-linux/lib", "lib"),
    ("extras/CUPTI/include", "include"),
    ("extras/CUPTI/lib64", "lib"),
    ("extras/CUPTI/lib", "lib"),
];
/// Fewer threads decode when an archive's blocks would take more than this.
const XZ_MEMORY: u64 = 1 << 30;
const XZ_FIRST_BYTE: u8 = 0xfd;

#[derive(Clone, Copy)]
pub enum Format {
    Xz,
    Zstd,
    Gzip,
    Bzip2,
    Plain,
}

impl Format {
    pub const EXTENSIONS: [(&str, Self); 7] = [
        (".tar.xz", Self::Xz),
        (".txz", Self::Xz),
        (".tar.zst", Self::Zstd),
        (".tar.gz", Self::Gzip),
        (".tgz", Self::Gzip),
        (".tar.bz2", Self::Bzip2),
        (".tar", Self::Plain),
    ];

    pub fn of(file: &str) -> Option<Self> {
        Self::EXTENSIONS
            .into_iter()
            .find(|(extension, _)| file.ends_with(extension))
            .map(|(_, format)| format)
    }

    pub(super) fn decode<'a>(self, stream: impl BufRead + 'a) -> io::Result<Box<dyn Read + 'a>> {
        Ok(match self {
            Self::Xz => Box::new(XzStreams(Some(xz_stream(stream)?))),
            Self::Zstd => Box::new(window::Decoder::new(stream, window::LLVM_RELEASE_LOG)?),
            Self::Gzip => Box::new(flate2::bufread::MultiGzDecoder::new(stream)),
            Self::Bzip2 => Box::new(bzip2::bufread::MultiBzDecoder::new(stream)),
            Self::Plain => Box::new(stream),
        })
    }
}

/// liblzma's threaded decoder is offered for one stream, and a file may have several.
struct XzStreams<R: BufRead>(Option<XzDecoder<R>>);

impl<R: BufRead> Read for XzStreams<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        while let Some(decoder) = self.0.as_mut().filter(|_| !buffer.is_empty()) {
            match decoder.read(buffer)? {
                0 if !decoder.get_mut().fill_buf()?.starts_with(&[XZ_FIRST_BYTE]) => break,
                0 => self.0 = self.0.take().map(|ended| xz_stream(ended.into_inner())).transpose()?,
                count => return Ok(count),
            }
        }
        Ok(0)
    }
}

fn xz_stream<R: BufRead>(bytes: R) -> io::Result<XzDecoder<R>> {
    let mut settings = MtStreamBuilder::new();
    settings.threads(parallel::cores() as u32).memlimit_threading(XZ_MEMORY).memlimit_stop(XZ_MEMORY);
    Ok(XzDecoder::new_stream(bytes, settings.decoder()?))
}

/// The name that a conda package would give this file.
pub fn plain_name(path: &str) -> String {
    let path = match path.split_once('/') {
        Some((top, rest)) if !ROOTS.contains(&top) => rest,
        _ => path,
    };
    let is_licence = !path.contains('/') && ["LICENSE", "EULA"].iter().any(|name| path.starts_with(name));
    if is_licence || path == LLVM_LICENCE {
        return format!("info/licenses/{}", path.trim_start_matches("include/"));
    }
    let moved = |(alias, plain): &(&str, &str)| {
        Some(format!("{plain}/{}", path.strip_prefix(alias)?.strip_prefix('/')?))
    };
    ALIASES.iter().find_map(moved).unwrap_or_else(|| path.to_owned())
}
