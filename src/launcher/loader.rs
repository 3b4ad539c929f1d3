//! Toolchains that bring their own glibc, for hosts with no standard loader, such as NixOS.
//!
//! Each program is started by naming it to the loader, so none has to be patched. The loader lies
//! in `bin` because programs look for their neighbours beside the running executable.

use std::ffi::OsString;
use std::io;
use std::os::unix::process::CommandExt;
use std::path::Path;
use std::process::Command;

pub const LOADER: &str = "bin/ld.so";
pub const LOADER_LIBRARIES: &str = "lib/glibc";
/// Added to the name of a program whose place the launcher has taken.
pub const REAL_SUFFIX: &str = ".real";
/// The driver's folders that no loader cache lists: NixOS's, WSL2's and GKE's.
const DRIVER_FOLDERS: &str = ":/run/opengl-driver/lib:/usr/lib/wsl/lib:/usr/local/nvidia/lib64";

pub fn is_present(root: &Path) -> bool {
    root.join(LOADER).exists()
}

/// Starts one of the toolchain's programs, which is to think that it is called `name`.
pub fn command(root: &Path, program: &Path, name: &Path) -> Command {
    if !is_present(root) {
        let mut command = Command::new(program);
        command.arg0(name);
        return command;
    }
    let mut loader = Command::new(root.join(LOADER));
    loader.arg("--library-path").arg(root.join(LOADER_LIBRARIES)).arg("--argv0").args([name, program]);
    loader
}

/// Becomes the program that this copy of the launcher stands in for.
pub fn exec_beside(root: &Path, launcher: &Path, called_as: &Path, arguments: Vec<OsString>) -> io::Error {
    let mut real = launcher.as_os_str().to_owned();
    real.push(REAL_SUFFIX);
    command(root, real.as_ref(), called_as).args(arguments).exec()
}

/// Built programs use the same loader. The older kind of search path also holds for the driver,
/// which would otherwise load parts of the host's glibc.
pub fn link_flags(root: &Path) -> [OsString; 5] {
    let mut folders = root.join(LOADER_LIBRARIES).into_os_string();
    folders.push(DRIVER_FOLDERS);
    [
        "--dynamic-linker".into(),
        root.join(LOADER).into(),
        "--disable-new-dtags".into(),
        "-rpath".into(),
        folders,
    ]
}
