//! nvcc's options as flags for one call of clang, which then drives every step itself.

use std::collections::BTreeSet;
use std::io::{Error, Result};
use std::path::Path;

use super::super::Settings;
use super::super::sm::{Sm, arch_list_flags};
use super::DIALECT;
use super::options::{CLANGS_OWN, Effect, OPTIONS, Phase, Setting, Spec, Takes, Tool};
use super::parse::recognise;
use super::request::{Input, Kind, Request};
use super::targets::Targets;

/// The command by which clang compiles `file` as this nvcc command line does in `dir`. There is
/// none if the file is no source.
pub fn compile_command(words: &[String], file: &str, dir: &Path, root: &Path) -> Result<Option<Vec<String>>> {
    let request = Request::read_in(dir, words)?;
    let kind = request.kind(file)?;
    let Some(language) = kind.language() else { return Ok(None) };
    let mut arguments = vec![root.join("bin").join(kind.compiler()).display().to_string()];
    arguments.extend(DIALECT.iter().map(|flag| flag.to_string()));
    if kind == Kind::Cuda {
        let targets = Targets::of(&request, root, &Settings::read(root)?)?;
        arguments.extend(["-Xarch_device".into(), "-O3".into()]);
        arguments.extend(arch_list_flags(archs(&targets)));
        arguments.extend(cuda_flags(&request, &targets));
    } else {
        arguments.extend(request.compile_flags(kind, Tool::Host).map(str::to_owned));
    }
    let output = request.last(Setting::Output).into_iter().flat_map(|output| ["-o", output]);
    arguments.extend(["-x", language, "-c", file].into_iter().chain(output).map(str::to_owned));
    Ok(Some(arguments))
}

/// How many words, from this one, make up an option that only nvcc has.
pub fn length_of_option(word: &str, next: Option<&str>) -> Option<usize> {
    let (spec, joined) = recognise(word)?;
    let spelling =
        if word.starts_with("--") { format!("--{}", spec.long) } else { format!("-{}", spec.short) };
    let is_nvccs = match spec.effect {
        // Clang's -Werror has other values, or none.
        Effect::Choice(kinds) if spec.short == "Werror" => {
            let first = joined.or(next).and_then(|value| value.split(',').next());
            kinds.iter().any(|(kind, _)| Some(*kind) == first)
        }
        _ => !CLANGS_OWN.contains(&spelling.as_str()),
    };
    is_nvccs.then_some(if joined.is_none() && spec.takes != Takes::Nothing { 2 } else { 1 })
}

/// Flags for those of nvcc's options that a build system has given to clang itself.
pub fn stray_options(words: &[String], root: &Path, settings: &Settings) -> Result<Vec<String>> {
    // Only an options file can hold words that are unknown, and those are clang's.
    let request = Request::read(&[words, &["-forward-unknown-opts".into()]].concat())?;
    let front_only = [
        Setting::Dryrun,
        Setting::Keep,
        Setting::OutputDir,
        Setting::DependencyFile,
        Setting::DependencyTarget,
    ];
    if request.phases.iter().any(|phase| *phase != Phase::Object)
        || request.dependency_flag().is_some()
        || front_only.iter().chain(&[Setting::Output, Setting::Language]).any(|setting| request.has(*setting))
    {
        return Err(Error::other(format!(
            "only nvcc can take all of `{}`; call nvcc instead",
            words.join(" ")
        )));
    }
    request.warnings.iter().for_each(|warning| eprintln!("clang: warning: {warning}"));
    let mut flags = Vec::from_iter(DIALECT.iter().map(|flag| flag.to_string()));
    flags.extend(cuda_flags(&request, &Targets::named(&request, root, settings)?));
    flags.extend(request.phases.contains(&Phase::Object).then(|| "-c".into()));
    flags.extend(request.inputs.into_iter().map(|(Input::File(word) | Input::LinkerFlag(word))| word));
    Ok(flags)
}

/// The spellings that only nvcc has, each with whether it takes a value.
pub fn spellings() -> impl Iterator<Item = (String, bool)> {
    let both = |spec: &Spec| {
        [format!("-{}", spec.short), format!("--{}", spec.long)]
            .map(|name| (name, spec.takes != Takes::Nothing))
    };
    OPTIONS.iter().flat_map(both).filter(|(name, _)| !CLANGS_OWN.contains(&name.as_str()))
}

/// Clang makes both PTX and machine code for each, which covers what was asked.
fn archs(targets: &Targets) -> BTreeSet<&Sm> {
    targets
        .0
        .iter()
        .flat_map(|(from, images)| images.machine_code.iter().chain(images.ptx.then_some(from)))
        .collect()
}

fn cuda_flags(request: &Request, targets: &Targets) -> Vec<String> {
    let mut flags = Vec::from_iter(archs(targets).iter().map(|sm| format!("--offload-arch=sm_{sm}")));
    if request.is_relocatable() {
        flags.extend(["-fgpu-rdc".into(), "-D__CUDACC_RDC__".into()]);
    }
    for (tool, flag) in &request.flags {
        let route = match tool {
            Tool::Clang => None,
            Tool::Host => Some("-Xarch_host"),
            Tool::Device => Some("-Xarch_device"),
            Tool::Ptxas => Some("-Xcuda-ptxas"),
            Tool::Fatbinary => Some("-Xcuda-fatbinary"),
            Tool::Nvlink => Some("-Xoffload-linker"),
            Tool::Linker | Tool::Archiver => continue,
        };
        flags.extend(route.map(str::to_owned).into_iter().chain([flag.clone()]));
    }
    flags
}
