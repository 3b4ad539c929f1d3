//! The options of clang that the driver must understand. It hands on all others.

use std::ffi::{OsStr, OsString};

use crate::args::{Goal, Headers, Invocation, Scope, Side};
use crate::error::Result;
use crate::plan::dependencies::escape;
use crate::words::Text;

/// Options whose value is the next word, which must not be taken for a file or an option.
#[rustfmt::skip]
const TAKE_A_VALUE: &[&str] = &[
    "-A", "-B", "-D", "-F", "-G", "-I", "-L", "-MF", "-MJ", "-MQ", "-MT", "-T", "-U", "-Xanalyzer", "-Xassembler",
    "-Xclang", "-Xclangas", "-Xcuda-fatbinary", "-Xcuda-ptxas", "-Xlinker", "-Xpreprocessor", "-b", "-ccc-gcc-name",
    "-ccc-install-dir", "-cxx-isystem", "-dependency-dot", "-dependency-file", "-dumpdir", "-e",
    "-fdebug-compilation-dir", "-fmodules-user-build-path", "-gen-cdb-fragment-path", "-idirafter", "-iframework",
    "-imacros", "-imultilib", "-include", "-include-pch", "-iprefix", "-iquote", "-isysroot", "-isystem",
    "-isystem-after", "-ivfsoverlay", "-iwithprefix", "-iwithprefixbefore", "-iwithsysroot", "-l", "-meabi", "-mllvm",
    "-module-dependency-dir", "-mthread-model", "-o", "-resource-dir", "-rpath", "-serialize-diagnostics", "-specs",
    "-stdlib++-isystem", "-target", "-u", "-vfsoverlay", "-working-directory", "-x", "-z", "--analyzer-output",
    "--config", "--define-macro", "--for-linker", "--imacros", "--include", "--include-directory", "--language",
    "--library-directory", "--output", "--param", "--prefix", "--serialize-diagnostics", "--std", "--stdlib",
    "--sysroot", "--system-header-prefix", "--undefine-macro",
];
const TAKE_A_VALUE_IF_THEY_BEGIN: [&str; 3] = ["-Xarch_", "-Xoffload-", "-Xopenmp-target"];

pub fn takes_value(word: &OsStr) -> bool {
    word.begins("-")
        && (TAKE_A_VALUE.iter().any(|name| word == *name)
            || TAKE_A_VALUE_IF_THEY_BEGIN.iter().any(|start| word.begins(start)))
}

/// Whether clang hands it to the linker at its place among the files.
pub fn is_for_linker(word: &OsStr) -> bool {
    word.begins("-Wl,")
        || word.begins("-l")
        || ["-Xlinker", "--for-linker", "-z"].iter().any(|name| word == *name)
}

/// The value of an option that has one of these names, whether it is joined on or a word of its own.
fn value<'a>(option: &'a [OsString], names: &[&str]) -> Option<&'a OsStr> {
    match option {
        [word] => names.iter().find_map(|name| word.after(name)).filter(|joined| !joined.is_empty()),
        [word, value] => names.iter().any(|name| word == name.trim_end_matches('=')).then_some(value),
        _ => None,
    }
}

/// Records one option, with its value. It has the given scope unless it is known to have another.
pub fn apply(invocation: &mut Invocation, option: &[OsString], scope: Scope) {
    if let Some(language) = value(option, &["-x", "--language="]) {
        invocation.language = (language != "none").then(|| language.to_owned());
    } else if let Some(file) = value(option, &["-o", "--output="]).filter(|_| !option[0].begins("-obj")) {
        invocation.output = Some(file.into());
    } else if is_for_linker(&option[0]) {
        invocation.add(Scope::Linker, option.to_vec());
    } else {
        let is_own = apply_goal(invocation, option) || apply_dependencies(invocation, option);
        invocation.add(if is_own { Scope::OtherFiles } else { scope }, option.to_vec());
    }
}

/// Returns whether the driver does for CUDA sources what the option asks.
fn apply_goal(invocation: &mut Invocation, option: &[OsString]) -> bool {
    let is_foreign = |target: &OsStr| !target.to_string_lossy().contains("linux");
    let (goal, is_own) = match option[0].to_str().unwrap_or_default() {
        "-###" => {
            invocation.conduct.dryrun = true;
            return true;
        }
        "-v" | "--verbose" => {
            invocation.conduct.verbose = true;
            return false;
        }
        "-E" | "--preprocess" | "--driver-mode=cpp" => (Goal::Preprocess, true),
        "-S" | "--assemble" => (Goal::Assembly, true),
        "-c" | "--compile" => (Goal::Object, true),
        "-fsyntax-only" | "--analyze" | "-emit-ast" | "-extract-api" | "--precompile" | "-fdriver-only" => {
            (Goal::Analysis, false)
        }
        "--no-default-config"
        | "--help"
        | "--help-hidden"
        | "--version"
        | "-dumpmachine"
        | "-dumpversion" => (Goal::AsTyped, false),
        name if ["-print-", "--print-", "-ccc-print-"].iter().any(|start| name.starts_with(start)) => {
            (Goal::AsTyped, false)
        }
        _ if value(option, &["--target=", "-target"]).is_some_and(is_foreign) => (Goal::AsTyped, false),
        _ => return false,
    };
    invocation.goals.insert(goal);
    is_own
}

fn apply_dependencies(invocation: &mut Invocation, option: &[OsString]) -> bool {
    let dependencies = &mut invocation.dependencies;
    if let Some(file) = value(option, &["-MF"]) {
        dependencies.file = Some(file.into());
    } else if let Some(target) = value(option, &["-MT"]) {
        dependencies.targets.push(target.to_owned());
    } else if let Some(target) = value(option, &["-MQ"]) {
        dependencies.targets.push(escape(target));
    } else if let Some(file) = value(option, &["-MJ"]) {
        invocation.database_entry = Some(file.into());
    } else if let Some(file) = value(option, &["-Wp,-MD,"]) {
        (dependencies.wanted, dependencies.file) = (Some(Headers::All), Some(file.into()));
    } else if let Some(file) = value(option, &["-Wp,-MMD,"]) {
        (dependencies.wanted, dependencies.file) = (Some(Headers::Users), Some(file.into()));
    } else {
        let name = option[0].to_str().unwrap_or_default();
        match name {
            "-M" | "-MD" | "--write-dependencies" => dependencies.wanted = Some(Headers::All),
            "-MM" | "-MMD" | "--write-user-dependencies" => dependencies.wanted = Some(Headers::Users),
            "-MP" => dependencies.phony_targets = true,
            "-MG" => dependencies.may_be_missing = true,
            _ => return false,
        }
        invocation.goals.extend(matches!(name, "-M" | "-MM").then_some(Goal::Dependencies));
    }
    true
}

/// Returns whether this is one of clang's options for CUDA, which the driver then takes over.
pub fn apply_cuda(invocation: &mut Invocation, option: &[OsString]) -> Result<bool> {
    let names = |list: &OsStr, adds: bool| -> Vec<_> {
        list.to_string_lossy().split(',').map(|name| (adds, name.to_owned())).collect()
    };
    let routes = [
        ("-Xarch_host", Scope::Host),
        ("-Xarch_device", Scope::Device),
        ("-Xcuda-ptxas", Scope::Ptxas),
        ("-Xcuda-fatbinary", Scope::Fatbinary),
        ("-Xoffload-linker", Scope::Nvlink),
    ];
    if let [name, flag] = option
        && let Some((_, scope)) = routes.iter().find(|(route, _)| name == route)
    {
        invocation.add(*scope, words![flag]);
    } else if let Some(list) = value(option, &["--offload-arch=", "--cuda-gpu-arch="]) {
        invocation.gpus.offload.extend(names(list, true));
    } else if let Some(list) = value(option, &["--no-offload-arch=", "--no-cuda-gpu-arch="]) {
        invocation.gpus.offload.extend(names(list, false));
    } else if let Some(list) = value(option, &["--cuda-include-ptx="]) {
        invocation.gpus.ptx.extend(names(list, true));
    } else if let Some(list) = value(option, &["--no-cuda-include-ptx="]) {
        invocation.gpus.ptx.extend(names(list, false));
    } else if let Some(seed) = value(option, &["-cuid="]) {
        invocation.symbols.seed = Some(seed.to_owned());
    } else if let Some(program) = value(option, &["--ptxas-path="]) {
        invocation.programs.ptxas = Some(program.into());
    } else if let Some(folder) = value(option, &["--cuda-path="]) {
        invocation.programs.toolkit = Some(folder.into());
        return Ok(false);
    } else {
        match option[0].to_str().unwrap_or_default() {
            "-fgpu-rdc" | "-fcuda-rdc" => invocation.relocatable = true,
            "-fno-gpu-rdc" | "-fno-cuda-rdc" => invocation.relocatable = false,
            "--cuda-host-only" | "--offload-host-only" => invocation.only = Some(Side::Host),
            "--cuda-device-only" | "--offload-device-only" => invocation.only = Some(Side::Device),
            "--cuda-compile-host-device" | "--offload-host-device" => invocation.only = None,
            "-save-temps" | "--save-temps" | "-save-temps=cwd" | "-save-temps=obj" => {
                invocation.conduct.keep = true;
                invocation.add(Scope::OtherFiles, option.to_vec());
            }
            "--offload-compress" => invocation.add(Scope::Fatbinary, words!["--compress-all"]),
            // The driver links device code itself, in the one way that nvcc does.
            "--offload-new-driver" | "--no-offload-new-driver" | "--offload-link" | "-fno-offload-lto" => {}
            name if name.starts_with("-foffload-lto") => invocation.relocatable = true,
            _ => return Ok(false),
        }
    }
    Ok(true)
}
