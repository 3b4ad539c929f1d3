//! Completes clang's command line.

use std::env;
use std::ffi::OsString;
use std::io;
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use super::command_line::{CommandLine, PER_THREAD_STREAM, expanded};
use super::nvcc::translate;
use super::sm::{Sm, arch_list_flags};
use super::{LINK_SCRIPT, Offload, REAL_CLANG, Settings, loader, missing_header, unions};

pub fn run(root: &Path, name: &str, mut arguments: Vec<OsString>) -> io::Result<ExitCode> {
    let mut line = CommandLine::read(&arguments);
    // Clang tells C from C++ by the name it is called by.
    let real_clang = || loader::command(root, &root.join(REAL_CLANG), &root.join("bin").join(name));
    let mut clang = real_clang();
    if loader::is_present(root) && !line.is_clangs_own {
        // Clang would take the loader for its own program.
        clang.arg("-no-canonical-prefixes");
    }
    if line.bare {
        // The driver moves a very long command line into a file.
        if let [file] = &arguments[..]
            && file.as_encoded_bytes().starts_with(b"@")
        {
            arguments = expanded(&arguments).into_iter().map(OsString::from).collect();
        }
        if unions::applies_to(&arguments) {
            return unions::compile(real_clang, &arguments);
        }
        return Err(clang.args(arguments).exec());
    }
    let settings = Settings::read(root)?;
    let is_cxx = name.contains("++");
    // Projects give nvcc's options to whichever compiler CMake has for CUDA.
    if !line.nvcc_words.is_empty() && (line.has_cuda_source || (is_cxx && line.links())) {
        let translated = translate::stray_options(&line.nvcc_words, root, &settings)?;
        arguments = line.own_words.into_iter().map(OsString::from).collect();
        insert(&mut arguments, translated.into_iter().map(OsString::from).collect());
        line = CommandLine::read(&arguments);
    }
    let mut added = compile_flags(&line, &settings)?;
    if line.links() && !name.ends_with("-cpp") {
        rename_linkers_v(&mut arguments);
        added.extend(link_flags(root, &line, settings.offload, is_cxx));
        let lib = root.join("lib");
        if uses_shared_library(&lib, &line) {
            added.extend(for_linker(&["-rpath".as_ref(), &lib]));
            // NVIDIA's libraries find each other only by a path that they inherit, and lld's default
            // kind is not inherited. This comes first, so that the user's choice wins.
            arguments.insert(0, "-Wl,--disable-new-dtags".into());
        }
        // The device link looks for nvlink on PATH alone.
        let path = env::var_os("PATH").unwrap_or_default();
        let others = env::split_paths(&path).filter(|_| !path.is_empty());
        clang.env(
            "PATH",
            env::join_paths([root.join("bin")].into_iter().chain(others)).map_err(io::Error::other)?,
        );
    }
    insert(&mut arguments, added);
    missing_header::run_and_explain(clang.args(arguments), &settings.absent_headers)
}

fn insert(arguments: &mut Vec<OsString>, mut added: Vec<OsString>) {
    if !added.is_empty() {
        added.insert(0, "--start-no-unused-arguments".into());
        added.push("--end-no-unused-arguments".into());
        // After `--` they would be taken for files.
        let end = arguments.iter().position(|word| word == "--").unwrap_or(arguments.len());
        arguments.splice(end..end, added);
    }
}

/// In a configuration file, architectures would add to the user's instead of yielding to them,
/// and would turn plain `-fopenmp` into GPU offloading.
fn compile_flags(line: &CommandLine, settings: &Settings) -> io::Result<Vec<OsString>> {
    let mut flags = Vec::new();
    if !line.has_cuda_source {
        return Ok(flags);
    }
    // Also in the configuration file, where a user's -Wall would undo it.
    flags.push("-Wno-unknown-cuda-version".into());
    // To nvcc, and so to CUB and most kernels, `#pragma unroll` is only a hint.
    flags.push("-Wno-pass-failed".into());
    if settings.mends_unions && !line.host_only {
        flags.extend(unions::DRIVER_FLAGS.map(OsString::from));
    }
    let archs = match &line.archs {
        // `native` has no number to list.
        Some(names) => names.iter().map(|name| Sm::parse(name).ok()).collect(),
        None => {
            flags.extend(settings.archs.iter().map(|sm| format!("--offload-arch=sm_{sm}").into()));
            Some(settings.archs.clone())
        }
    };
    if let Some(archs) = archs.filter(|archs| !archs.is_empty() && !line.defines_arch_list) {
        flags.extend(arch_list_flags(&archs).map(OsString::from));
    }
    // Clang ignores its own option, and with the macro alone launches kernels on the legacy stream.
    if line.per_thread_stream {
        flags
            .extend([format!("-U{PER_THREAD_STREAM}"), format!("-D{PER_THREAD_STREAM}")].map(OsString::from));
        flags.extend(["-Xclang".into(), "-fgpu-default-stream=per-thread".into()]);
    }
    if line.relocatable_device_code && line.new_driver != Some(false) {
        match settings.offload {
            Offload::New => {}
            Offload::NewOnRequest => flags.push("--offload-new-driver".into()),
            Offload::OldOnly => {
                return Err(io::Error::other(
                    "-fgpu-rdc needs clang-linker-wrapper, which this LLVM lacks; \
                     use `nvcc -rdc=true`, or choose another llvm.version",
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
    flags.extend(for_linker(&["-rpath-link".as_ref(), &lib]));
    // The library holds its own libstdc++, and so loads anywhere. Where the system has one, its
    // definitions must win, or the process would have two sets of streams, locales and exceptions.
    if line.shared && is_cxx {
        flags.extend(for_linker(&["--auxiliary=libstdc++.so.6".as_ref()]));
    }
    if loader::is_present(root) && !line.shared && !line.is_static {
        flags.extend(for_linker(&loader::link_flags(root).each_ref().map(Path::new)));
    }
    if line.default_libraries {
        flags.extend(for_linker(&[&root.join(LINK_SCRIPT)]));
    }
    // Any object may hold relocatable device code, which an ordinary link would drop in silence.
    if offload != Offload::OldOnly && line.new_driver != Some(false) && !line.only_asks_linker() {
        flags.extend(
            ["--offload-link", "-Xoffload-linker", "-lcudadevrt", "-Xoffload-linker"].map(OsString::from),
        );
        flags.push(OsString::from_iter(["-L".as_ref(), lib.as_os_str()]));
    }
    flags
}

fn for_linker(words: &[&Path]) -> Vec<OsString> {
    words.iter().flat_map(|word| ["-Xlinker".into(), word.into()]).collect()
}

/// The program that links device code would answer the linker's `-v` itself, and link nothing.
/// CMake passes it, and the linker also knows it as `-V`.
fn rename_linkers_v(arguments: &mut [OsString]) {
    let mut is_linkers = false;
    for argument in arguments {
        if let Some(word) = argument.to_str().filter(|word| is_linkers || word.starts_with("-Wl,")) {
            let options: Vec<_> =
                word.split(',').map(|option| if option == "-v" { "-V" } else { option }).collect();
            *argument = options.join(",").into();
        }
        is_linkers = argument == "-Xlinker";
    }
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
