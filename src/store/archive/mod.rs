//! Unpacks the wanted files of an archive, in one pass over its bytes.
//!
//! Each file is written under a number, and its name goes only into a list. Since no name from an
//! archive reaches the file system here, none can lead out of the folder.

mod contents;
mod extractor;
mod keep;
mod limits;
mod vendor;
mod window;

use std::io::{BufReader, Read, Seek};

use zip::read::ZipFile;

use crate::base::error::{Error, Result};
use crate::base::files::CHUNK;
use crate::base::inventory::Inventory;

pub use contents::{Contents, Entry, Kind, Placeholder};
pub use extractor::Extractor;
use extractor::Stream;
pub use keep::{Keep, LICENCES, glob_set};
pub use vendor::{ALIASES, Format, LLVM_LICENCE, plain_name};

impl Extractor<'_> {
    /// Unpacks a `.conda` or `.tar.bz2` package as it arrives.
    pub fn unpack_package(mut self, name: &str, stream: impl Read) -> Result<Inventory> {
        let mut stream = BufReader::with_capacity(CHUNK, stream);
        if name.ends_with(".tar.bz2") {
            self.read_tar(Format::Bzip2.decode(stream)?, Stream::Package)?;
        } else {
            while let Some(member) = zip::read::read_zipfile_from_stream(&mut stream)? {
                self.read_member(member)?;
            }
        }
        self.finish()
    }

    /// Unpacks a whole `.conda` file. Some give their members' sizes only at the end, and so cannot
    /// be read as a stream.
    pub fn unpack_seeking(mut self, file: impl Read + Seek) -> Result<Inventory> {
        let mut zip = zip::ZipArchive::new(file)?;
        for index in 0..zip.len() {
            self.read_member(zip.by_index(index)?)?;
        }
        self.finish()
    }

    pub fn unpack_vendors(mut self, name: &str, stream: impl Read) -> Result<Inventory> {
        let format = Format::of(name).ok_or_else(|| Error::new(format!("{name} is not a tar archive")))?;
        self.read_tar(format.decode(BufReader::with_capacity(CHUNK, stream))?, Stream::Vendor)?;
        self.finish()
    }

    /// Unpacks one layer of a bundle.
    pub fn unpack_layer(mut self, stream: impl Read) -> Result<Inventory> {
        self.read_tar(window::Decoder::new(stream, window::PACKAGE_LOG)?, Stream::Package)?;
        self.finish()
    }

    fn read_member(&mut self, member: ZipFile<impl Read>) -> Result<()> {
        if !member.name_raw().ends_with(b".tar.zst") {
            return Ok(());
        }
        let stream = if member.name_raw().starts_with(b"pkg-") { Stream::Payload } else { Stream::Package };
        self.read_tar(window::Decoder::new(member, window::PACKAGE_LOG)?, stream)
    }
}

impl From<zip::result::ZipError> for Error {
    fn from(error: zip::result::ZipError) -> Self {
        Self::foreign(&error)
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::base::inventory::Depth;
    use cuclang_cc::fuzz::{damaged, seeded};

    proptest! {
        #![proptest_config(seeded())]

        #[test]
        fn any_entries_give_numbered_files_or_an_error(
            entries in prop::collection::vec((damaged("top/lib64/a"), damaged("top/lib/a"), 0..8u8, 0..600u64), 1..4),
        ) {
            let mut tar = Vec::new();
            for (name, target, kind, size) in entries {
                let mut header = tar::Header::new_gnu();
                header.as_old_mut().name[..name.len()].copy_from_slice(name.as_bytes());
                header.as_old_mut().linkname[..target.len()].copy_from_slice(target.as_bytes());
                header.as_old_mut().linkflag = [b"00012LxS"[usize::from(kind)]];
                header.set_mode(0o4755);
                header.set_size(size);
                header.set_cksum();
                tar.extend(header.as_bytes().iter().chain(&vec![b'a'; size.next_multiple_of(512) as usize]));
            }
            let (dir, keep) = (tempfile::tempdir()?, Keep::everything(false));
            if let Ok(inventory) = Extractor::new(&keep, 0, dir.path()).unwrap().unpack_vendors("a.tar", &tar[..]) {
                prop_assert_eq!((inventory.changed(dir.path(), Depth::Contents), inventory.added(dir.path())), (None, vec![]));
                for Entry { path, .. } in Contents::read(dir.path()).unwrap().entries {
                    prop_assert!(path.split('/').all(|name| !["", ".", ".."].contains(&name)));
                }
            }
        }
    }
}
