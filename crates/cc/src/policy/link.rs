//! What every link is given, and which files it reads.

use std::ffi::OsStr;
use std::path::{Path, PathBuf};

use crate::args::{Argument, Invocation, Kind, Runtime, Scope};
use crate::toolchain::{LINK_SCRIPT, loader};
use crate::words::{Text, Words};

pub fn is_shared(invocation: &Invocation) -> bool {
    invocation.has_flag(&["-shared", "--shared"])
}

pub fn has_default_libraries(invocation: &Invocation) -> bool {
    !invocation.has_flag(&["-nostdlib", "-nodefaultlibs", "-nolibc"])
}

fn is_shared_library(file: &Path) -> bool {
    file.file_name().is_some_and(|name| name.to_string_lossy().contains(".so"))
}

fn is_static(invocation: &Invocation) -> bool {
    invocation.has_flag(&["-static", "--static", "-static-pie"])
}

/// Whether a C++ library is left to the driver's choice.
pub fn may_share_libstdcxx(invocation: &Invocation) -> bool {
    let choices = ["-static-libstdc++", "-nostdlib++", "-stdlib=libc++"];
    is_shared(invocation) && has_default_libraries(invocation) && !invocation.has_flag(&choices)
}

/// The options that come before the user's, so that theirs win, and those that come after, so that
/// their folders and libraries are searched first.
pub fn flags(invocation: &Invocation, root: &Path, inputs: &[PathBuf]) -> (Words, Words) {
    let lib = root.join("lib");
    let (mut before, mut after) = (Words::new(), words!["-rpath-link", lib]);
    if loader::is_present(root) && !is_shared(invocation) && !is_static(invocation) {
        after.extend(loader::link_flags(root));
    }
    if has_default_libraries(invocation) {
        // CMake would take libraries that are named with -l for a part of the compiler.
        after.extend(runtime_libraries(invocation).map(|name| word!["--library=", name]));
        after.push(root.join(LINK_SCRIPT).into());
    }
    // Only a program that needs one of the toolchain's shared libraries records where they are.
    let is_toolchains = |file: &PathBuf| {
        is_shared_library(file)
            && (file.with_file_name("").canonicalize().is_ok_and(|folder| folder == lib)
                || file.canonicalize().is_ok_and(|real| real.parent() == Some(&lib)))
    };
    let openmp = invocation.has_flag(&["-fopenmp", "-fopenmp=libomp"]).then(|| lib.join("libomp.so"));
    if invocation.link.runtime == Runtime::Shared || inputs.iter().chain(&openmp).any(is_toolchains) {
        after.extend(words!["-rpath", lib]);
        // NVIDIA's libraries find each other only by a path that they inherit, and lld's default
        // kind is not inherited.
        before.push("--disable-new-dtags".into());
    }
    // A library of the machine's needs others of the machine's, which the linker does not see.
    let is_machines =
        |file: &PathBuf| is_shared_library(file) && file.starts_with("/usr") && !file.starts_with(root);
    if root.join("sysroot").exists() && inputs.iter().any(is_machines) {
        before.push("--allow-shlib-undefined".into());
    }
    (for_linker(before), [library_folders(root), for_linker(after)].concat())
}

pub fn runtime_libraries(invocation: &Invocation) -> impl Iterator<Item = &'static str> + use<> {
    let device_runtime = (!invocation.link.without_device_runtime).then_some("cudadevrt");
    let libraries = match invocation.link.runtime {
        Runtime::Static => [device_runtime, Some("cudart_static")],
        Runtime::Shared => [device_runtime, Some("cudart")],
        Runtime::None => [None, None],
    };
    libraries.into_iter().flatten()
}

pub fn library_folders(root: &Path) -> Words {
    ["lib", "lib/stubs"].map(|dir| word!["-L", root.join(dir)]).into()
}

pub fn for_linker(words: Words) -> Words {
    words.into_iter().flat_map(|word| ["-Xlinker".into(), word]).collect()
}

/// The objects and libraries that the command line names, by their paths or with `-l`.
pub fn inputs(invocation: &Invocation, root: &Path) -> Vec<PathBuf> {
    let (mut named, mut folders) = (Vec::new(), Vec::new());
    for argument in &invocation.arguments {
        match argument {
            Argument::File(file) if file.kind == Kind::Binary => named.push(Ok(file.path.clone())),
            Argument::Option(scope, words) if scope.reaches_host_clang() => {
                let parts = match &words[..] {
                    [name, value] if name == "-L" || name == "-l" => vec![word![name, value]],
                    [list] if list.begins("-Wl,") => list.pieces(b',').skip(1).map(Into::into).collect(),
                    [name, value] if name == "-Xlinker" => words![value],
                    [word] => words![word],
                    _ => continue,
                };
                for part in parts {
                    folders.extend(part.after("-L").map(PathBuf::from));
                    named.extend(part.after("-l").map(|name| Err(name.to_owned())));
                    let is_file = Path::new(&part)
                        .extension()
                        .is_some_and(|it| ["a", "o", "so"].map(OsStr::new).contains(&it));
                    named.extend(
                        (*scope == Scope::Linker && is_file && !part.begins("-")).then(|| Ok(part.into())),
                    );
                }
            }
            _ => {}
        }
    }
    folders.push(root.join("lib"));
    let extensions: &[&str] = if is_static(invocation) { &[".a"] } else { &[".so", ".a"] };
    let find = |library: &OsStr| {
        let names = match library.after(":") {
            Some(file) => words![file],
            None => extensions.iter().map(|extension| word!["lib", library, extension]).collect(),
        };
        folders
            .iter()
            .flat_map(|folder| names.iter().map(|name| folder.join(name)))
            .find(|path| path.is_file())
    };
    named.into_iter().filter_map(|input| input.map_or_else(|library| find(&library), Some)).collect()
}
