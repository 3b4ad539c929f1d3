//! Completes clang's command line.

use std::env;
use std::ffi::OsString;
use std::fs;
use std::io;
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::{Command, ExitCode};

use super::command_line::CommandLine;
use super::{LINK_SCRIPT, Offload, REAL_CLANG, SETTINGS, Settings, missing_header};

pub fn run(root: &Path, name: &str, mut arguments: Vec<OsString>) -> io::Result<ExitCode> {
    let line = CommandLine::read(&arguments);
    let mut clang = Command::new(root.join(REAL_CLANG));
    // Clang tells C from C++ by the name it is called by.
    clang.arg0(root.join("bin").join(name));
    if line.bare {
        return Err(clang.args(arguments).exec());
    }
    let settings = Settings::parse(&fs::read_to_string(root.join(SETTINGS))?);
    let mut added = compile_flags(&line, &settings)?;
    if line.links() && !name.ends_with("-cpp") {
        added.extend(link_flags(root, &line, settings.offload, name.contains("++")));
        // The device link looks for nvlink on PATH alone.
        let path = env::var_os("PATH").unwrap_or_default();
        let others = env::split_paths(&path).filter(|_| !path.is_empty());
        clang.env(
            "PATH",
            env::join_paths([root.join("bin")].into_iter().chain(others)).map_err(io::Error::other)?,
        );
    }
    if !added.is_empty() {
        added.insert(0, "--start-no-unused-arguments".into());
        added.push("--end-no-unused-arguments".into());
        // After `--` they would be taken for files.
        let end = arguments.iter().position(|word| word == "--").unwrap_or(arguments.len());
        arguments.splice(end..end, added);
    }
    missing_header::run_and_explain(clang.args(arguments), &settings.absent_headers)
}

/// In a configuration file, architectures would add to the user's instead of yielding to them,
/// and would turn plain `-fopenmp` into GPU offloading.
fn compile_flags(line: &CommandLine, settings: &Settings) -> io::Result<Vec<OsString>> {
    let mut flags = Vec::new();
    if !line.has_cuda_source {
        return Ok(flags);
    }
    if let Some((option, instead)) = line.misread {
        let advice = if instead.is_empty() { "leave it out".into() } else { format!("write {instead}") };
        return Err(io::Error::other(format!(
            "{option} is an option of nvcc, which clang would misread; {advice}"
        )));
    }
    // Also in the configuration file, where a user's -Wall would undo it.
    flags.push("-Wno-unknown-cuda-version".into());
    if !line.names_archs {
        flags.extend(settings.archs.iter().map(|arch| format!("--offload-arch={arch}").into()));
    }
    if line.relocatable_device_code && line.new_driver != Some(false) {
        match settings.offload {
            Offload::New => {}
            Offload::NewOnRequest => flags.push("--offload-new-driver".into()),
            Offload::OldOnly => {
                return Err(io::Error::other(
                    "-fgpu-rdc needs clang-linker-wrapper, and the channel had no clang-tools for this LLVM; \
                     choose another llvm.version, or try `cuclang lock --update`",
                ));
            }
        }
        flags.push("-D__CUCLANG_NEEDS_DEVICE_LINK__".into());
    }
    Ok(flags)
}

/// These follow the user's, so that the user's folders and libraries are searched first.
fn link_flags(root: &Path, line: &CommandLine, offload: Offload, is_cxx: bool) -> Vec<OsString> {
    let lib = root.join("lib");
    let mut flags: Vec<OsString> =
        vec!["-L".into(), lib.clone().into(), "-L".into(), lib.join("stubs").into()];
    let mut for_linker = |words: &[&Path]| {
        flags.extend(words.iter().flat_map(|word| ["-Xlinker".into(), word.into()]));
    };
    for_linker(&["-rpath-link".as_ref(), &lib]);
    if uses_shared_library(&lib, line) {
        for_linker(&["-rpath".as_ref(), &lib]);
    }
    // The library holds its own libstdc++, and so loads anywhere. Where the system has one, its
    // definitions must win, or the process would have two sets of streams, locales and exceptions.
    if line.shared && is_cxx {
        for_linker(&["--auxiliary=libstdc++.so.6".as_ref()]);
    }
    if line.default_libraries {
        for_linker(&[&root.join(LINK_SCRIPT)]);
    }
    // Any object may hold relocatable device code, which an ordinary link would drop in silence.
    if offload != Offload::OldOnly && line.new_driver != Some(false) {
        flags.extend(["--offload-link".into(), "-Xoffload-linker".into(), lib.join("libcudadevrt.a").into()]);
    }
    flags
}

/// Only a program that needs one of the toolchain's shared libraries records where they are.
fn uses_shared_library(lib: &Path, line: &CommandLine) -> bool {
    let named = |name: &String| match name.strip_prefix(':') {
        Some(file) => lib.join(file),
        None => lib.join(format!("lib{name}.so")),
    };
    let mut files = line
        .libraries
        .iter()
        .map(named)
        .chain(line.inputs.iter().map(PathBuf::from))
        .chain(line.openmp.then(|| lib.join("libomp.so")));
    files.any(|file| {
        file.file_name().is_some_and(|name| name.to_string_lossy().contains(".so"))
            && file.canonicalize().is_ok_and(|real| real.parent() == Some(lib))
    })
}
