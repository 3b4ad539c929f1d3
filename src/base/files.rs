//! Reading and replacing whole files.

use std::fs::File;
use std::io::{self, ErrorKind, Write};
use std::os::unix::fs::MetadataExt;
use std::path::{self, Path, PathBuf};

use fs_err as fs;
use fs_err::os::unix::fs::OpenOptionsExt;
use indicatif::HumanBytes;

use crate::base::error::{Error, Result};

/// Large enough to make system calls rare, small enough to stay in a core's cache.
pub const CHUNK: usize = 128 << 10;

/// Reads a text file of at most `limit` bytes.
pub fn read_text(path: &Path, limit: u64) -> io::Result<String> {
    let refusal = |kind, state: &str| Err(io::Error::new(kind, format!("{} {state}", path.display())));
    match fs::metadata(path) {
        Err(error) if error.kind() == ErrorKind::NotFound => refusal(error.kind(), "does not exist"),
        Ok(file) if !file.is_file() => refusal(ErrorKind::InvalidInput, "is not a file"),
        Ok(file) if file.len() > limit => {
            refusal(ErrorKind::FileTooLarge, &format!("may have at most {}", HumanBytes(limit)))
        }
        _ => fs::read_to_string(path),
    }
}

/// Whether a merge has left its markers in a file's text.
pub fn has_conflict(text: &str) -> bool {
    text.lines().any(|line| line.starts_with("<<<<<<<") || line.starts_with(">>>>>>>"))
}

/// A path that `file` names: from the home folder if it begins with `~`, or else from beside the file.
pub fn resolve(file: &Path, written: &Path) -> PathBuf {
    let at_home = written.strip_prefix("~").ok().and_then(|rest| Some(dirs::home_dir()?.join(rest)));
    at_home.unwrap_or_else(|| file.parent().unwrap_or(file).join(written))
}

/// Replaces a file in one step, so that no reader sees half of it.
pub fn replace(path: &Path, bytes: &[u8]) -> Result<()> {
    replace_with(path, |file| {
        file.write_all(bytes)?;
        sync(file)
    })
}

/// Waits for the disk, unless this is a pipe or a device.
pub fn sync(file: &File) -> Result<()> {
    if file.metadata()?.is_file() {
        file.sync_all()?;
    }
    Ok(())
}

pub fn replace_with(path: &Path, write: impl FnOnce(&mut File) -> Result<()>) -> Result<()> {
    // A link leads to the file that is meant, and a device or a pipe is written to.
    if path.exists() && !path.is_file() {
        return write(fs::File::create(path)?.file_mut());
    }
    let path = path.canonicalize().or_else(|_| path::absolute(path))?;
    fs::create_dir_all(path.parent().unwrap_or(&path))?;
    // The name is fixed, so that a rerun takes over what a killed run has left.
    let draft = path.with_file_name(format!(".{}.partial", path.file_name().unwrap_or_default().display()));
    let mut file = claim_draft(&draft)?;
    if let Ok(old) = path.metadata() {
        file.set_permissions(old.permissions())?;
    }
    write(file.file_mut())
        .and_then(|()| Ok(fs::rename(&draft, &path)?))
        .inspect_err(|_| drop(fs::remove_file(&draft)))
}

fn claim_draft(path: &Path) -> io::Result<fs::File> {
    loop {
        let file =
            fs::OpenOptions::new().write(true).create(true).custom_flags(libc::O_NOFOLLOW).open(path)?;
        file.lock()?;
        // Whoever held the lock may have published this very file.
        let held = file.metadata()?.ino();
        if path.symlink_metadata().is_ok_and(|named| named.ino() == held) {
            file.set_len(0)?;
            return Ok(file);
        }
    }
}

/// An empty folder is absent too, since a share that is not mounted leaves one.
pub fn check_present(dir: &Path) -> Result<()> {
    if !dir.exists() || dir.read_dir().is_ok_and(|mut entries| entries.next().is_none()) {
        return Err(Error::bad_request(format!("{} does not exist or is empty", dir.display())));
    }
    Ok(())
}
