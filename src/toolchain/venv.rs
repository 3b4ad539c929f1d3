//! The virtual environment that takes what pip installs, so that this outlives a change of toolchain.

use std::path::{Path, PathBuf};

use cuclang_cc::toolchain::project::STATE;
use fs_err as fs;
use fs_err::os::unix::fs::{OpenOptionsExt, symlink};

use super::tree::Description;
use crate::base::error::Result;

const PIP: &str = "#!/bin/sh\nexec \"${0%/*}/python\" -m pip \"$@\"\n";

/// Its programs, from the toolchain's root.
pub fn programs(description: &Description) -> Option<String> {
    Some(format!("{STATE}/python{}/bin", description.python.as_ref()?))
}

/// The same as `python -m venv --system-site-packages`, but an install runs no program of a project.
pub fn create(state: &Path, root: &Path, description: &Description) -> Result<()> {
    let Some(series) = &description.python else { return Ok(()) };
    let (python, venv): (_, PathBuf) = (format!("python{series}"), state.join(format!("python{series}")));
    fs::create_dir_all(venv.join("bin"))?;
    fs::create_dir_all(venv.join("lib").join(&python).join("site-packages"))?;
    for link in ["python", "python3", &python].map(|name| venv.join("bin").join(name)) {
        if !link.is_symlink() {
            symlink(root.join("bin").join(&python), link)?;
        }
    }
    for name in ["pip", "pip3", &format!("pip{series}")] {
        let mut options = fs::OpenOptions::new();
        let mut script =
            options.write(true).create(true).truncate(true).mode(0o755).open(venv.join("bin").join(name))?;
        std::io::Write::write_all(&mut script, PIP.as_bytes())?;
    }
    let settings = format!("home = {}\ninclude-system-site-packages = true\n", root.join("bin").display());
    Ok(fs::write(venv.join("pyvenv.cfg"), settings)?)
}
