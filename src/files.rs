//! Files in the user's project.

use std::fs::{File, Permissions};
use std::io::{self, Write};
use std::os::unix::fs::PermissionsExt;
use std::path::{self, Path};

use crate::error::Result;

/// Replaces a file in one step, so that no reader sees half of it.
pub fn replace(path: &Path, bytes: &[u8]) -> Result<()> {
    replace_with(path, |file| Ok(file.write_all(bytes).and_then(|()| file.sync_all())?))
}

pub fn replace_with(path: &Path, write: impl FnOnce(&mut File) -> Result<()>) -> Result<()> {
    let path = path::absolute(path)?;
    let dir = path.parent().unwrap_or(&path);
    fs_err::create_dir_all(dir)?;
    let mut file = tempfile::Builder::new().permissions(Permissions::from_mode(0o666)).tempfile_in(dir)?;
    write(file.as_file_mut())?;
    file.persist(&path).map_err(io::Error::from)?;
    Ok(())
}
