//! Reads the blobs of a layout in a tar archive, many at once.

use std::collections::BTreeMap;
use std::io::{Read, Seek, SeekFrom};
use std::path::{Path, PathBuf};

use fs_err as fs;

use super::layout::{INDEX_FILE, blob_path};
use crate::base::error::{Error, Result};
use crate::oci::descriptor::{Blobs, Descriptor, Index, parse, read_document};

const MOST_MEMBERS: usize = 10_000;

pub struct Archive {
    path: PathBuf,
    /// Where each member begins, and its size.
    members: BTreeMap<PathBuf, (u64, u64)>,
}

impl Archive {
    pub fn open(path: &Path) -> Result<Self> {
        let mut tar = tar::Archive::new(fs::File::open(path)?);
        let length = fs::metadata(path)?.len();
        let mut members = BTreeMap::new();
        for entry in tar.entries_with_seek()?.raw(true).take(MOST_MEMBERS) {
            // The message would quote whatever bytes stood in the header's place.
            let entry = entry.map_err(|_| {
                Error::new("it is not a whole tar archive").hint("make one with `cuclang bundle`")
            })?;
            if entry.raw_file_position().saturating_add(entry.size()) > length {
                return Err(Error::new("the file is cut short").hint("copy or make it again"));
            }
            let name = entry.path()?;
            members.insert(
                name.strip_prefix(".").unwrap_or(&name).to_owned(),
                (entry.raw_file_position(), entry.size()),
            );
        }
        Ok(Self { path: path.to_owned(), members })
    }

    pub fn root(&self) -> Result<Descriptor> {
        let Index { manifests, .. } = parse(&read_document(self.member(INDEX_FILE)?)?)?;
        manifests.into_iter().next().ok_or_else(|| Error::new("its index is empty"))
    }

    fn member(&self, name: &str) -> Result<impl Read + use<>> {
        let (start, size) =
            self.members.get(Path::new(name)).ok_or_else(|| Error::new(format!("it has no {name}")))?;
        let mut file = fs::File::open(&self.path)?;
        file.seek(SeekFrom::Start(*start))?;
        Ok(file.take(*size))
    }
}

impl Blobs for Archive {
    fn open(&self, blob: &Descriptor) -> Result<Box<dyn Read + '_>> {
        Ok(Box::new(self.member(&blob_path(blob))?))
    }
}
