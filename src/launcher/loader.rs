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
use std::process::Command;

pub const LOADER: &str = "bin/ld.so";
pub const LOADER_LIBRARIES: &str = "lib/glibc";
pub const HOST_LIBRARIES: &str = "lib/host";
/// Added to the name of a program whose place the launcher has taken.
pub const REAL_SUFFIX: &str = ".real";
/// Where platforms put the driver without always telling the loader.
pub const DRIVER_FOLDERS: [(&str, &str); 3] =
    [("/usr/lib/wsl/lib", "WSL2"), ("/run/opengl-driver/lib", "NixOS"), ("/usr/local/nvidia/lib64", "GKE")];

pub fn is_present(root: &Path) -> bool {
    root.join(LOADER).exists()
}

/// Starts one of the toolchain's programs, which is to think that it is called `name`.
pub fn command(root: &Path, program: &Path, name: &Path) -> Command {
    let mut folders = OsString::new();
    if root.join(HOST_LIBRARIES).exists() {
        // They do not look for each other beside themselves.
        folders.extend([root.join(HOST_LIBRARIES).as_os_str(), ":".as_ref(), root.join("lib").as_os_str()]);
    }
    let with = |first: OsString, second: OsString| {
        [first, second].into_iter().filter(|part| !part.is_empty()).collect::<Vec<_>>().join(":".as_ref())
    };
    if !is_present(root) {
        let mut command = Command::new(program);
        if !folders.is_empty() {
            command.env("LD_LIBRARY_PATH", with(folders, env::var_os("LD_LIBRARY_PATH").unwrap_or_default()));
        }
        command.arg0(name);
        return command;
    }
    let mut loader = Command::new(root.join(LOADER));
    loader
        .arg("--library-path")
        .arg(with(root.join(LOADER_LIBRARIES).into(), folders))
        .arg("--argv0")
        .args([name, program]);
    loader
}

pub fn stands_in(launcher: &Path) -> bool {
    !launcher.ends_with("clang") && Path::new(&real(launcher)).exists()
}

fn real(launcher: &Path) -> OsString {
    [launcher.as_os_str(), REAL_SUFFIX.as_ref()].into_iter().collect()
}

/// Becomes the program that this copy of the launcher stands in for.
pub fn exec_beside(root: &Path, launcher: &Path, called_as: &Path, arguments: Vec<OsString>) -> io::Error {
    command(root, real(launcher).as_ref(), called_as).args(arguments).exec()
}

/// Built programs use the same loader. The older kind of search path also holds for the driver,
/// which would otherwise load parts of the host's glibc.
pub fn link_flags(root: &Path) -> [OsString; 5] {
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
