//! The variables by which shells and build systems find a toolchain.

use std::collections::{BTreeMap, BTreeSet};
use std::env;
use std::ffi::OsString;
use std::path::{Path, PathBuf};

use itertools::Itertools;
use serde::Serialize;

use super::Toolchain;
use crate::base::error::{Error, Result};
use crate::spec::arch::{Arch, Reach};
use crate::toolchain::tree::{ASKED_PROGRAMS, DESCRIPTION, Description};

/// Names the toolchain in use, so that entering another can take this one off `PATH`.
const ACTIVE: &str = "CUCLANG_PREFIX";
/// What `execvp` searches when there is no PATH.
const DEFAULT_PATH: &str = "/usr/bin:/bin";

type Inherited<'a> = &'a dyn Fn(&str) -> Option<OsString>;

/// It has no `LD_LIBRARY_PATH`: the toolchain's libraries must not reach the host's programs.
#[derive(Serialize)]
pub struct Environment(pub BTreeMap<&'static str, String>);

impl Environment {
    pub fn of(toolchain: &Toolchain) -> Result<Self> {
        Self::over(&toolchain.root, &toolchain.description, &|name| env::var_os(name))
    }

    /// The variables to set on top of those that are `inherited`.
    pub fn over(folder: &Path, description: &Description, inherited: Inherited) -> Result<Self> {
        let root = text(folder)?;
        let program = |name| text(&folder.join("bin").join(name));
        let list_with = |variable, member, default| list_with(inherited, variable, folder, member, default);
        let mut variables = BTreeMap::from([
            (ACTIVE, root.clone()),
            ("PATH", list_with("PATH", &description.programs, DEFAULT_PATH)?),
            ("CC", program("clang")?),
            ("CXX", program("clang++")?),
            ("CUDACXX", program("clang++")?),
            ("CUDA_HOME", root.clone()),
            ("CUDA_PATH", root.clone()),
            ("CUDAToolkit_ROOT", root.clone()),
            // ccache knows a compiler by its size and time, in which drivers need not differ.
            ("CCACHE_EXTRAFILES", list_with("CCACHE_EXTRAFILES", DESCRIPTION, "")?),
            // PyTorch would refuse a clang newer than NVIDIA's nvcc accepts as its host compiler.
            ("TORCH_DONT_CHECK_COMPILER_ABI", "1".into()),
        ]);
        // The user's choice of architectures stands; another toolchain's does not.
        let is_users = inherited(ACTIVE).is_none_or(|active| active == *root);
        for (name, archs) in arch_variables(&description.archs) {
            let chosen = inherited(name)
                .and_then(|chosen| chosen.into_string().ok())
                .filter(|chosen| is_users && !chosen.is_empty());
            variables.insert(name, chosen.unwrap_or(archs));
        }
        Ok(Self(variables))
    }
}

/// The architectures as CMake, PyTorch and candle read them. candle takes only one, whose PTX serves later GPUs.
fn arch_variables(archs: &BTreeSet<Arch>) -> Vec<(&'static str, String)> {
    let dotted = |arch: &Arch| {
        let suffix = if arch.reach == Reach::Exact { "a" } else { "" };
        format!("{}.{}{suffix}+PTX", arch.number / 10, arch.number % 10)
    };
    let mut variables = vec![
        ("CUDAARCHS", archs.iter().map(|arch| arch.bare()).join(";")),
        ("TORCH_CUDA_ARCH_LIST", archs.iter().map(dotted).join(";")),
    ];
    variables.extend(archs.first().map(|arch| ("CUDA_COMPUTE_CAP", arch.bare())));
    variables
}

/// A list of paths, with this toolchain's `member` first and in place of the active one's.
fn list_with(
    inherited: Inherited,
    variable: &str,
    root: &Path,
    member: &str,
    default: &str,
) -> Result<String> {
    let own = root.join(member);
    let active = inherited(ACTIVE).map(PathBuf::from);
    let previous = active
        .iter()
        .flat_map(|root| ["bin", ASKED_PROGRAMS, DESCRIPTION].map(|member| root.join(member)))
        .collect_vec();
    let list = inherited(variable).filter(|list| !list.is_empty()).unwrap_or(default.into());
    let others =
        env::split_paths(&list).filter(|path| !list.is_empty() && *path != own && !previous.contains(path));
    let joined = env::join_paths([own.clone()].into_iter().chain(others)).map_err(|_| {
        Error::new(format!("{} cannot go on {variable}, since it has a colon", own.display()))
            .hint("set CUCLANG_HOME to a folder without one")
    })?;
    text(joined.as_ref())
}

pub(super) fn text(path: &Path) -> Result<String> {
    let text = path.to_str().ok_or_else(|| Error::new(format!("{} is not valid UTF-8", path.display())));
    text.map(str::to_owned)
}
