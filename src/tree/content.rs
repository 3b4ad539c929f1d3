//! What one file of a tree holds.

use std::borrow::Cow;
use std::io::{Cursor, Read};
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};

use fs_err as fs;

use super::relocate::relocate;
use crate::archive::{Contents, Kind, Placeholder};
use crate::error::{Error, Result};

#[derive(Clone, PartialEq, Eq, Hash)]
pub enum Content {
    Stored { blob: PathBuf, size: u64, executable: bool, placeholder: Option<Placeholder> },
    Made { bytes: Cow<'static, [u8]>, executable: bool, placeholder: Option<Placeholder> },
    Link(String),
}

impl Content {
    /// An entry of the archive that was unpacked into `dir`.
    pub fn of(dir: &Path, kind: Kind) -> Self {
        match kind {
            Kind::Link(target) => Self::Link(target),
            Kind::File { blob, size, executable, placeholder } => {
                Self::Stored { blob: Contents::blob(dir, blob), size, executable, placeholder }
            }
        }
    }

    pub fn text(text: impl Into<String>) -> Self {
        Self::Made { bytes: text.into().into_bytes().into(), executable: false, placeholder: None }
    }

    pub fn program(bytes: &'static [u8]) -> Self {
        Self::Made { bytes: bytes.into(), executable: true, placeholder: None }
    }

    /// The same file, with any placeholder left as it is.
    pub fn verbatim(mut self) -> Self {
        if let Self::Stored { placeholder, .. } | Self::Made { placeholder, .. } = &mut self {
            *placeholder = None;
        }
        self
    }

    pub fn placeholder(&self) -> Option<&Placeholder> {
        match self {
            Self::Stored { placeholder, .. } | Self::Made { placeholder, .. } => placeholder.as_ref(),
            Self::Link(_) => None,
        }
    }

    pub fn is_executable(&self) -> bool {
        matches!(self, Self::Stored { executable: true, .. } | Self::Made { executable: true, .. })
    }

    pub fn size(&self) -> u64 {
        match self {
            Self::Stored { size, .. } => *size,
            Self::Made { bytes, .. } => bytes.len() as u64,
            Self::Link(_) => 0,
        }
    }

    /// The store's file, if this is one and needs no change.
    pub fn plain_file(&self) -> Result<Option<&Path>> {
        let Self::Stored { blob, size, placeholder, .. } = self else { return Ok(None) };
        if fs::metadata(blob)?.len() != *size {
            return Err(Error::damaged_entry(blob.parent().unwrap_or(blob)));
        }
        Ok(placeholder.is_none().then_some(blob))
    }

    /// The size and bytes that the file has in a tree installed at `root`.
    pub fn open(&self, root: &Path) -> Result<(u64, Box<dyn Read + '_>)> {
        if let Some(blob) = self.plain_file()? {
            return Ok((self.size(), Box::new(fs::File::open(blob)?)));
        }
        let mut bytes = self.bytes()?;
        if let Some(placeholder) = self.placeholder() {
            bytes = relocate(&bytes, placeholder, root.as_os_str().as_bytes())?.into();
        }
        Ok((bytes.len() as u64, Box::new(Cursor::new(bytes))))
    }

    pub fn bytes(&self) -> Result<Cow<'_, [u8]>> {
        Ok(match self {
            Self::Stored { blob, .. } => fs::read(blob)?.into(),
            Self::Made { bytes, .. } => Cow::Borrowed(bytes),
            Self::Link(target) => target.as_bytes().into(),
        })
    }
}
