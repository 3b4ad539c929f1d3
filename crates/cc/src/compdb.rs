//! A compile as one call of clang, for the tools that read a compilation database.

use std::ffi::OsString;
use std::path::Path;

use crate::args::{self, Driver, Goal, Kind, Side, Targets};
use crate::error::Result;
use crate::policy::Policy;
use crate::toolchain::Toolchain;
use crate::words::Words;

/// The command by which clang compiles `file` as `command` does in `dir`. There is none if that
/// has nothing of nvcc's, or does not compile the file.
pub fn translate(
    toolchain: &Toolchain,
    command: &[OsString],
    file: &Path,
    dir: &Path,
) -> Result<Option<Words>> {
    let name =
        |word: &OsString| Path::new(word).file_name().unwrap_or_default().to_string_lossy().into_owned();
    // The compiler may follow a wrapper such as ccache.
    let mut programs = command.iter().map(name).take_while(|word| !word.starts_with('-')).enumerate();
    let Some((place, name)) = programs.find(|(_, name)| name == "nvcc" || name.starts_with("clang")) else {
        return Ok(None);
    };
    let invocation = match (Driver::named(&name), &command[place + 1..]) {
        (Driver::Nvcc, arguments) => args::nvcc::read(arguments.to_vec(), dir)?,
        (driver, arguments) => args::clang::read(driver, arguments, dir)?,
    };
    let sources = || invocation.files().filter(|source| source.is_source());
    let source = sources().find(|source| dir.join(&source.path) == dir.join(file)).or(sources().next());
    let Some(source) = source.filter(|_| invocation.is_for_nvcc) else { return Ok(None) };
    let policy = Policy {
        invocation: &invocation,
        settings: &toolchain.settings,
        targets: Targets::of(&invocation, toolchain)?,
    };
    let mut words = words![toolchain.program(if source.kind == Kind::C { "clang" } else { "clang++" })];
    for (side, option) in policy.options(source) {
        words.extend(match (side, &option[..]) {
            (Some(Side::Host), [flag]) if source.kind == Kind::Cuda => words!["-Xarch_host", flag],
            (Some(Side::Device), [flag]) if source.kind == Kind::Cuda => words!["-Xarch_device", flag],
            // Clang has no way to give one side an option with a value. These tools look at the host's.
            (Some(Side::Device), _) => Words::new(),
            _ => option,
        });
    }
    if source.kind == Kind::Cuda {
        words.extend(policy.targets.real().iter().map(|sm| format!("--offload-arch=sm_{sm}").into()));
    }
    words.extend(source.language.iter().flat_map(|language| words!["-x", language]));
    words.extend(words!["-c", source.path]);
    let output = invocation.output.as_ref().filter(|_| invocation.goal() == Goal::Object);
    words.extend(output.into_iter().flat_map(|output| words!["-o", output]));
    Ok(Some(words))
}
