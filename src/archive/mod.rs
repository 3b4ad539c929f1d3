//! Unpacks the wanted files of an archive, in one pass over its bytes.
//!
//! Each file is written under a number, and its name goes only into a list. Since no name from an
//! archive reaches the file system here, none can lead out of the folder.

mod contents;
mod extractor;
mod window;

use std::io::{BufReader, Read, Seek};
use std::path::Path;

use serde::{Deserialize, Serialize};
use zip::read::ZipFile;

use crate::error::{Error, Result};

pub use contents::{Contents, Entry, Kind, Placeholder};
use extractor::{Extent, Extractor};

/// Large enough to make system calls rare, small enough to stay in a core's cache.
const CHUNK: usize = 128 << 10;

/// Which files to unpack, as glob patterns. Licence texts are always unpacked.
#[derive(Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Keep {
    pub include: Vec<String>,
    pub exclude: Vec<String>,
    /// Whether to read the package's notes on what depends on the install location.
    pub relocate: bool,
}

/// Unpacks a `.conda` or `.tar.bz2` package as it arrives.
pub fn unpack(name: &str, stream: impl Read, keep: &Keep, dir: &Path) -> Result<()> {
    let mut stream = BufReader::with_capacity(CHUNK, stream);
    let mut extractor = Extractor::new(keep, dir)?;
    if name.ends_with(".tar.bz2") {
        extractor.read_tar(bzip2::bufread::MultiBzDecoder::new(stream), Extent::Whole)?;
    } else {
        while let Some(member) = zip::read::read_zipfile_from_stream(&mut stream)? {
            read_member(member, &mut extractor)?;
        }
    }
    extractor.finish()
}

/// Unpacks a whole `.conda` file. Some give their members' sizes only at the end, and so cannot
/// be read as a stream.
pub fn unpack_seeking(file: impl Read + Seek, keep: &Keep, dir: &Path) -> Result<()> {
    let mut zip = zip::ZipArchive::new(file)?;
    let mut extractor = Extractor::new(keep, dir)?;
    for index in 0..zip.len() {
        read_member(zip.by_index(index)?, &mut extractor)?;
    }
    extractor.finish()
}

/// Unpacks one layer of a bundle.
pub fn unpack_layer(stream: impl Read, keep: &Keep, dir: &Path) -> Result<()> {
    let mut extractor = Extractor::new(keep, dir)?;
    extractor.read_tar(window::Decoder::new(stream)?, Extent::Whole)?;
    extractor.finish()
}

fn read_member(member: ZipFile<impl Read>, extractor: &mut Extractor) -> Result<()> {
    if !member.name_raw().ends_with(b".tar.zst") {
        return Ok(());
    }
    let extent = if member.name_raw().starts_with(b"pkg-") { Extent::Wanted } else { Extent::Whole };
    extractor.read_tar(window::Decoder::new(member)?, extent)
}

impl From<zip::result::ZipError> for Error {
    fn from(error: zip::result::ZipError) -> Self {
        Self::foreign(&error)
    }
}
