//! The variables by which shells and build systems find a toolchain.

use std::collections::{BTreeMap, BTreeSet};
use std::env;
use std::ffi::OsString;
use std::path::Path;

use itertools::Itertools;
use serde::Serialize;

use super::{Toolchain, venv};
use crate::base::error::{Error, Result};
use crate::base::platform::Platform;
use crate::spec::arch::{Arch, Reach};
use crate::toolchain::tree::{DESCRIPTION, Description};

/// Names the toolchain in use, so that entering another can take this one off `PATH`.
const ACTIVE: &str = "CUCLANG_PREFIX";
/// The manifest's architectures when the others were set, which tells those from a user's choice.
const ARCHS: &str = "CUCLANG_ARCHS";
/// What `execvp` searches when there is no PATH.
const DEFAULT_PATH: &str = "/usr/bin:/bin";

const SYSROOT: &str = "sysroot";
/// The lists of paths that begin with these of the toolchain's.
const LISTS: [(&str, &[&str]); 5] = [
    // ccache knows a compiler by its size and time, in which drivers need not differ.
    ("CCACHE_EXTRAFILES", &[DESCRIPTION]),
    ("CMAKE_INCLUDE_PATH", &["include", "sysroot/usr/include"]),
    ("CMAKE_LIBRARY_PATH", &["lib", "sysroot/usr/lib64"]),
    // With the root itself, CMake would also take programs that came only as dependencies.
    ("CMAKE_PREFIX_PATH", &["lib/cmake", "share/cmake", "share"]),
    ("PKG_CONFIG_PATH", &["lib/pkgconfig", "share/pkgconfig"]),
];

type Inherited<'a> = &'a dyn Fn(&str) -> Option<OsString>;

/// It has no `LD_LIBRARY_PATH`: the toolchain's libraries must not reach the host's programs.
#[derive(Serialize)]
pub struct Environment(pub BTreeMap<String, String>);

impl Environment {
    pub fn of(toolchain: &Toolchain) -> Result<Self> {
        Self::over(&toolchain.root, &toolchain.description, &|name| env::var_os(name))
    }

    /// The variables to set on top of those that are `inherited`.
    pub fn over(folder: &Path, description: &Description, inherited: Inherited) -> Result<Self> {
        let root = text(folder)?;
        let venv = venv::programs(description).filter(|venv| folder.join(venv).exists());
        let programs = venv.iter().chain([&description.programs]).map(String::as_str).collect_vec();
        let mut variables = BTreeMap::from([
            (ACTIVE, root.clone()),
            ("PATH", list_with(inherited, "PATH", folder, &programs, DEFAULT_PATH)?),
            ("CUDA_HOME", root.clone()),
            ("CUDA_PATH", root.clone()),
            ("CUDAToolkit_ROOT", root.clone()),
            // PyTorch would refuse a clang newer than NVIDIA's nvcc accepts as its host compiler.
            ("TORCH_DONT_CHECK_COMPILER_ABI", "1".into()),
        ]);
        // A compiler that the user has named stands. Another toolchain's does not.
        let active = inherited(ACTIVE);
        let is_ours = |value: &OsString| {
            active.iter().map(Path::new).chain([folder]).any(|root| Path::new(value).starts_with(root))
        };
        let mut has_foreign_compiler = false;
        for (name, program) in description.compilers() {
            let named = inherited(name).filter(|value| !value.is_empty() && !is_ours(value));
            let named = named.or(description.env.get(name).map(Into::into));
            has_foreign_compiler |= name != "CUDACXX" && named.as_ref().is_some_and(|value| value != program);
            let own = match description.compiler.has(program, description.sysroot) {
                true => folder.join("bin").join(program),
                false => program.into(),
            };
            variables.insert(name, text(&named.map_or(own, Into::into))?);
        }
        for (name, members) in LISTS {
            // The machine's own compiler cannot use the toolchain's glibc.
            let members = members
                .iter()
                .copied()
                .filter(|member| !has_foreign_compiler || !member.starts_with(SYSROOT));
            variables.insert(name, list_with(inherited, name, folder, &members.collect_vec(), "")?);
        }
        if has_foreign_compiler {
            let sysroot = folder.join(Platform::HOST.triple()).join(SYSROOT);
            let folders: Vec<_> = ["lib", "lib64", "usr/lib", "usr/lib64"]
                .iter()
                .map(|it| text(&sysroot.join(it)))
                .try_collect()?;
            variables.insert("CMAKE_CUDA_IMPLICIT_LINK_DIRECTORIES_EXCLUDE", folders.join(";"));
        }
        // The user's choice of architectures stands; another toolchain's does not.
        let is_users = active.is_none_or(|active| active == *root);
        let before = inherited(ARCHS).and_then(|list| Arch::parse_list(&list.to_string_lossy()).ok());
        let before = arch_variables(&before.unwrap_or_default());
        variables.insert(ARCHS, description.archs.iter().join(","));
        for (name, archs) in arch_variables(&description.archs) {
            let chosen = inherited(name)
                .and_then(|chosen| chosen.into_string().ok())
                .filter(|chosen| is_users && !chosen.is_empty() && !before.contains(&(name, chosen.clone())));
            variables.insert(name, chosen.unwrap_or(archs));
        }
        let variables = variables.into_iter().map(|(name, value)| (name.to_owned(), value));
        Ok(Self(variables.chain(description.env.clone()).collect()))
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

/// A list of paths, with this toolchain's `members` first and in place of the active one's.
fn list_with(
    inherited: Inherited,
    variable: &str,
    root: &Path,
    members: &[&str],
    default: &str,
) -> Result<String> {
    let own = members.iter().map(|member| root.join(member)).collect_vec();
    let active = inherited(ACTIVE).filter(|active| !active.is_empty());
    let is_previous = |path: &Path| active.as_ref().is_some_and(|root| path.starts_with(root));
    let list = inherited(variable).filter(|list| !list.is_empty()).unwrap_or(default.into());
    let others =
        env::split_paths(&list).filter(|path| !list.is_empty() && !own.contains(path) && !is_previous(path));
    let joined = env::join_paths(own.iter().cloned().chain(others)).map_err(|_| {
        Error::new(format!("{} cannot go on {variable}, since it has a colon", root.display()))
            .hint("set CUCLANG_HOME to a folder without one")
    })?;
    text(joined.as_ref())
}

pub(super) fn text(path: &Path) -> Result<String> {
    let text = path.to_str().ok_or_else(|| Error::new(format!("{} is not valid UTF-8", path.display())));
    text.map(str::to_owned)
}
