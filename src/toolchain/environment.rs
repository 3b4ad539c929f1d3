//! The variables by which shells and build systems find a toolchain.

use std::collections::BTreeMap;
use std::env;
use std::path::{Path, PathBuf};

use itertools::Itertools;
use serde::Serialize;

use super::Toolchain;
use crate::error::{Error, Result};

/// Names the toolchain in use, so that entering another can take this one off `PATH`.
const ACTIVE: &str = "CUCLANG_PREFIX";

/// It has no `LD_LIBRARY_PATH`: the toolchain's libraries must not reach the host's programs.
#[derive(Serialize)]
pub struct Environment(pub BTreeMap<&'static str, String>);

impl Environment {
    pub fn of(toolchain: &Toolchain) -> Result<Self> {
        let root = text(&toolchain.root)?;
        let program = |name| text(&toolchain.program(name));
        let archs = toolchain.description.archs.iter().map(|arch| arch.bare()).join(";");
        Ok(Self(BTreeMap::from([
            (ACTIVE, root.clone()),
            ("PATH", search_path(&toolchain.root)?),
            ("CC", program("clang")?),
            ("CXX", program("clang++")?),
            ("CUDACXX", program("clang++")?),
            ("CUDAARCHS", archs),
            ("CUDA_HOME", root.clone()),
            ("CUDA_PATH", root.clone()),
            ("CUDAToolkit_ROOT", root),
        ])))
    }
}

fn search_path(root: &Path) -> Result<String> {
    let bin = root.join("bin");
    let previous = env::var_os(ACTIVE).map(|root| PathBuf::from(root).join("bin"));
    // What `execvp` searches when there is no PATH.
    let path = env::var_os("PATH").filter(|path| !path.is_empty()).unwrap_or("/usr/bin:/bin".into());
    let others = env::split_paths(&path).filter(|dir| *dir != bin && Some(dir) != previous.as_ref());
    let joined = env::join_paths([bin.clone()].into_iter().chain(others)).map_err(|_| {
        Error::new(format!("{} cannot go on PATH, since it has a colon", bin.display()))
            .hint("set CUCLANG_HOME to a folder without one")
    })?;
    text(joined.as_ref())
}

fn text(path: &Path) -> Result<String> {
    let text = path.to_str().ok_or_else(|| Error::new(format!("{} is not valid UTF-8", path.display())));
    text.map(str::to_owned)
}
