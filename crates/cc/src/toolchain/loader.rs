//! Toolchains that bring their own glibc, for hosts with no standard loader such as NixOS, or the
//! libraries that an LLVM found on the machine it came from.
//!
//! Each program is started by naming it to the loader, so none has to be patched. The loader lies
//! in `bin` because programs look for their neighbours beside the running executable.

use std::env;
use std::ffi::OsString;
use std::io;
use std::os::unix::process::CommandExt;
use std::path::Path;

use crate::exec::Tool;

pub const LOADER: &str = "bin/ld.so";
pub const LOADER_LIBRARIES: &str = "lib/glibc";
pub const HOST_LIBRARIES: &str = "lib/host";
/// Added to the name of a program whose place the driver has taken.
pub const REAL_SUFFIX: &str = ".real";
/// Where platforms put the GPU's driver without always telling the loader.
pub const DRIVER_FOLDERS: [(&str, &str); 3] =
    [("/usr/lib/wsl/lib", "WSL2"), ("/run/opengl-driver/lib", "NixOS"), ("/usr/local/nvidia/lib64", "GKE")];

pub(crate) fn is_present(root: &Path) -> bool {
    root.join(LOADER).exists()
}

/// Starts one of the toolchain's programs, which is to think that it is called `name`.
pub(crate) fn tool(root: &Path, program: &Path, name: &Path) -> Tool {
    let mut folders = OsString::new();
    if root.join(HOST_LIBRARIES).exists() {
        // They do not look for each other beside themselves.
        folders.extend([root.join(HOST_LIBRARIES).as_os_str(), ":".as_ref(), root.join("lib").as_os_str()]);
    }
    let with = |first: OsString, second: OsString| {
        [first, second].into_iter().filter(|part| !part.is_empty()).collect::<Vec<_>>().join(":".as_ref())
    };
    if is_present(root) {
        let folders = with(root.join(LOADER_LIBRARIES).into(), folders);
        return Tool::new(root.join(LOADER)).lead(words![
            "--library-path",
            folders,
            "--argv0",
            name,
            program
        ]);
    }
    let mut tool = Tool::new(program);
    tool.name = Some(name.to_owned());
    if !folders.is_empty() {
        tool.library_path = Some(with(folders, env::var_os("LD_LIBRARY_PATH").unwrap_or_default()));
    }
    tool
}

pub(crate) fn stands_in(driver: &Path) -> bool {
    !driver.ends_with("clang") && Path::new(&real(driver)).exists()
}

fn real(driver: &Path) -> OsString {
    [driver.as_os_str(), REAL_SUFFIX.as_ref()].into_iter().collect()
}

/// Becomes the program that this copy of the driver stands in for.
pub(crate) fn exec_beside(
    root: &Path,
    driver: &Path,
    called_as: &Path,
    arguments: Vec<OsString>,
) -> io::Error {
    tool(root, real(driver).as_ref(), called_as).command().args(arguments).exec()
}

/// Built programs use the same loader. The older kind of search path also holds for the GPU's driver,
/// which would otherwise load parts of the host's glibc.
pub(crate) fn link_flags(root: &Path) -> [OsString; 5] {
    let mut folders = root.join(LOADER_LIBRARIES).into_os_string();
    DRIVER_FOLDERS.iter().for_each(|(folder, _)| folders.push(format!(":{folder}")));
    [
        "--dynamic-linker".into(),
        root.join(LOADER).into(),
        "--disable-new-dtags".into(),
        "-rpath".into(),
        folders,
    ]
}
