//! Reads clang's command line.

mod options;
#[cfg(test)]
mod tests;

use std::ffi::{OsStr, OsString};
use std::fs;
use std::path::{Path, PathBuf};

pub(super) use options::{apply, is_for_linker, takes_value};

use super::{Argument, Driver, File, Goal, Invocation, Kind, Scope, Side, nvcc};
use crate::error::Result;
use crate::words::{self, DEEPEST_FILE, Text, Words};

/// Response files are looked for from `dir`.
pub fn read(driver: Driver, arguments: &[OsString], dir: &Path) -> Result<Invocation> {
    let mut words = Words::new();
    arguments.iter().try_for_each(|word| expand(word, dir, DEEPEST_FILE, &mut words))?;
    // Projects give nvcc's options to whichever compiler CMake has for CUDA.
    let (mut invocation, nvccs) = read_words(driver, &words, true)?;
    if !(invocation.has_cuda_source() || (driver == Driver::Cxx && invocation.goal() == Goal::Link)) {
        return Ok(read_words(driver, &words, false)?.0);
    }
    if !nvccs.is_empty() {
        nvcc::apply_among_clangs(&mut invocation, nvccs, dir)?;
    }
    if words.iter().any(|word| word == "-save-temps=obj") {
        let folder = invocation.output.as_deref().and_then(Path::parent);
        invocation.conduct.keep_dir = folder.map(Path::to_owned).unwrap_or_default();
    }
    if invocation.only == Some(Side::Device) && invocation.goal() >= Goal::Assembly {
        invocation.goals.insert(if invocation.goal() == Goal::Assembly { Goal::Ptx } else { Goal::Cubin });
    }
    Ok(invocation)
}

/// Also returns the words that only nvcc has, if the line is taken to be `about_cuda`.
fn read_words(driver: Driver, words: &[OsString], about_cuda: bool) -> Result<(Invocation, Words)> {
    let (mut invocation, mut nvccs) = (Invocation { driver, ..Invocation::default() }, Words::new());
    let mut rest = words;
    while let [word, others @ ..] = rest {
        let of_nvcc = nvcc::length_of_option(word, others.first()).filter(|_| about_cuda);
        let length = of_nvcc.unwrap_or(1 + usize::from(takes_value(word))).min(rest.len());
        let option;
        (option, rest) = rest.split_at(length);
        if of_nvcc.is_some() {
            nvccs.extend_from_slice(option);
        } else if word == "--" {
            std::mem::take(&mut rest).iter().for_each(|file| add_file(&mut invocation, file));
        } else if word == "-" || !word.begins("-") {
            add_file(&mut invocation, word);
        } else if !(about_cuda && options::apply_cuda(&mut invocation, option)?) {
            apply(&mut invocation, option, Scope::Both);
        }
    }
    let has_input = invocation.files().next().is_some()
        || invocation.has_flag(&["-shared", "--shared"])
        || invocation.options().any(|(scope, words)| scope == Scope::Linker && names_input(words));
    if !has_input || words.first().is_some_and(|first| first.begins("-cc1")) {
        invocation.goals.insert(Goal::AsTyped);
    } else if driver == Driver::Preprocessor {
        invocation.goals.insert(Goal::Preprocess);
    } else if invocation.files().next().is_some() && invocation.files().all(|file| file.kind == Kind::Header)
    {
        invocation.goals.insert(Goal::Object);
    }
    Ok((invocation, nvccs))
}

/// Archives reach the linker in options when they are to be linked whole.
fn names_input(option: &[OsString]) -> bool {
    let mut parts = option.iter().flat_map(|word| word.pieces(b','));
    parts.any(|part| part.begins("-l") || part.begins("@") || Path::new(part).is_file())
}

fn add_file(invocation: &mut Invocation, name: &OsStr) {
    let path = PathBuf::from(name);
    let language = invocation.language.clone();
    let kind = match language.as_ref().map(|name| name.to_string_lossy()).as_deref() {
        Some("cu" | "cuda") => Kind::Cuda,
        Some(name) if name.ends_with("-header") => Kind::Header,
        Some(_) => Kind::Host,
        None => match path.extension().and_then(OsStr::to_str).unwrap_or_default() {
            "cu" => Kind::Cuda,
            "h" | "hh" | "hpp" | "hxx" | "H" => Kind::Header,
            "c" | "cc" | "cpp" | "cxx" | "c++" | "C" | "cppm" | "i" | "ii" | "s" | "S" => Kind::Host,
            _ => Kind::Binary,
        },
    };
    invocation.arguments.push(Argument::File(File { path, kind, language }));
}

/// Appends a word, or the words of the response file that it names.
fn expand(word: &OsStr, dir: &Path, depth: usize, words: &mut Words) -> Result<()> {
    let Some((file, text)) = word.after("@").and_then(|file| Some((file, fs::read(dir.join(file)).ok()?)))
    else {
        words.push(word.to_owned());
        return Ok(());
    };
    let depth = depth.checked_sub(1).ok_or_else(|| error!("{} includes itself", file.display()))?;
    words::split(&text).iter().try_for_each(|word| expand(word, dir, depth, words))
}
