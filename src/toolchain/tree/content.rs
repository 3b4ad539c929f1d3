//! What one file of a tree holds.

use std::borrow::Cow;
use std::io::{self, Cursor, Read};
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};

use fs_err as fs;

use super::relocate::relocate;
use crate::base::elf::Elf;
use crate::base::error::{Error, Result};
use crate::base::inventory::{Stamp, Stamper};
use crate::store::archive::{Contents, Kind, Placeholder};

#[derive(Clone, PartialEq, Eq, Hash)]
pub enum Content {
    Stored { blob: PathBuf, stamp: Stamp, placeholder: Option<Placeholder> },
    Made { bytes: Cow<'static, [u8]>, executable: bool, placeholder: Option<Placeholder> },
    Link(String),
}

impl Content {
    /// An entry of the archive that was unpacked into `dir`.
    pub fn of(dir: &Path, kind: Kind) -> Self {
        match kind {
            Kind::Link(target) => Self::Link(target),
            Kind::File { blob, stamp, placeholder } => {
                Self::Stored { blob: Contents::blob(dir, blob), stamp, placeholder }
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
        matches!(
            self,
            Self::Stored { stamp: Stamp { executable: true, .. }, .. } | Self::Made { executable: true, .. }
        )
    }

    pub fn size(&self) -> u64 {
        match self {
            Self::Stored { stamp, .. } => stamp.size,
            Self::Made { bytes, .. } => bytes.len() as u64,
            Self::Link(_) => 0,
        }
    }

    /// The store's file, if this is one and needs no change.
    pub fn plain_file(&self) -> Result<Option<(&Path, Stamp)>> {
        let Self::Stored { blob, stamp, placeholder } = self else { return Ok(None) };
        if !blob.metadata().is_ok_and(|file| file.len() == stamp.size) {
            return Err(damaged(blob));
        }
        Ok(placeholder.is_none().then_some((blob, *stamp)))
    }

    /// The size and bytes that the file has in a tree installed at `root`.
    pub fn open(&self, root: &Path) -> Result<(u64, Box<dyn Read + '_>)> {
        if let Some((blob, stamp)) = self.plain_file()? {
            return Ok((stamp.size, Box::new(Checked::open(blob, stamp)?)));
        }
        let mut bytes = self.bytes()?;
        if let Some(placeholder) = self.placeholder() {
            bytes = relocate(&bytes, placeholder, root.as_os_str().as_bytes())?.into();
        }
        Ok((bytes.len() as u64, Box::new(Cursor::new(bytes))))
    }

    pub fn bytes(&self) -> Result<Cow<'_, [u8]>> {
        Ok(match self {
            Self::Stored { blob, stamp, .. } => {
                let bytes = fs::read(blob)?;
                (Stamp::of(&bytes[..], stamp.executable)? == *stamp)
                    .then_some(bytes)
                    .ok_or_else(|| damaged(blob))?
                    .into()
            }
            Self::Made { bytes, .. } => Cow::Borrowed(bytes),
            Self::Link(target) => target.as_bytes().into(),
        })
    }

    pub fn elf(&self) -> Result<Option<Elf>> {
        let Self::Stored { blob, .. } = self else { return Ok(None) };
        Ok(Elf::read(blob)?)
    }

    /// Whether two archives hold the same file.
    pub fn is_copy_of(&self, other: &Self) -> bool {
        matches!((self, other), (Self::Stored { stamp: one, .. }, Self::Stored { stamp: two, .. }) if one == two)
    }
}

/// Fails at the last byte of a file that has changed, so that no damage is copied out of the store.
struct Checked {
    file: fs::File,
    stamp: Stamp,
    stamper: Stamper,
}

impl Checked {
    fn open(blob: &Path, stamp: Stamp) -> io::Result<Self> {
        Ok(Self { file: fs::File::open(blob)?, stamp, stamper: Stamper::default() })
    }
}

impl Read for Checked {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let count = self.file.read(buffer)?;
        self.stamper.note(&buffer[..count]);
        if self.stamper.size() >= self.stamp.size && self.stamper.stamp(self.stamp.executable) != self.stamp {
            return Err(io::Error::other(damaged(self.file.path())));
        }
        Ok(count)
    }
}

fn damaged(blob: &Path) -> Error {
    Error::damaged_entry(blob.parent().unwrap_or(blob))
}
