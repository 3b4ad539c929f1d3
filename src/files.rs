//! Files in the user's project.

use std::fs::{File, Permissions};
use std::io::{self, Write};
use std::os::unix::fs::PermissionsExt;
use std::path::{self, Path};

use crate::error::Result;

/// Replaces a file in one step, so that no reader sees half of it.
pub fn replace(path: &Path, bytes: &[u8]) -> Result<()> {
    replace_with(path, |file| {
        file.write_all(bytes)?;
        if file.metadata()?.is_file() {
            file.sync_all()?;
        }
        Ok(())
    })
}

pub fn replace_with(path: &Path, write: impl FnOnce(&mut File) -> Result<()>) -> Result<()> {
    // A link leads to the file that is meant, and a device or a pipe is written to.
    if path.exists() && !path.is_file() {
        return write(fs_err::File::create(path)?.file_mut());
    }
    let path = path.canonicalize().or_else(|_| path::absolute(path))?;
    let dir = path.parent().unwrap_or(&path);
    fs_err::create_dir_all(dir)?;
    let mut file = tempfile::Builder::new().permissions(Permissions::from_mode(0o666)).tempfile_in(dir)?;
    write(file.as_file_mut())?;
    file.persist(&path).map_err(io::Error::from)?;
    Ok(())
}
