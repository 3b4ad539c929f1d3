//! Reads nvcc's command line.

mod about;
mod options;
mod parse;
#[cfg(test)]
mod tests;

use std::collections::BTreeSet;
use std::env;
use std::ffi::{OsStr, OsString};
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};

pub use about::answer;
use options::{CLANGS_OWN, Effect, FIRST, Flags, LAST, OPTIONS, Spec, Takes};
use parse::{Item, parse, recognise};

use super::{Argument, File, Goal, Invocation, Kind, Scope, clang};
use crate::error::Result;
use crate::words::{Text, Words};

pub const FLAG_VARIABLES: [&str; 2] = ["NVCC_PREPEND_FLAGS", "NVCC_APPEND_FLAGS"];

pub fn with_environment(arguments: Words) -> Result<Words> {
    let words = |name| {
        parse::split(env::var_os(name).unwrap_or_default().as_bytes(), u8::is_ascii_whitespace, b"\"\\")
    };
    let [before, after] = FLAG_VARIABLES.map(words);
    Ok([before?, arguments, after?].concat())
}

/// Options files are looked for from `dir`.
pub fn read(words: Words, dir: &Path) -> Result<Invocation> {
    let mut items = parse(words, dir)?;
    let forwards = |scope| {
        items.iter().any(
            |item| matches!(item, Item::Option(Spec { effect: Effect::Forward(to), .. }, _) if *to == scope),
        )
    };
    // sccache takes this program for clang, and shows it by naming the language as clang does.
    let is_sccache = items
        .iter()
        .any(|item| matches!(item, Item::Option(spec, value) if spec.short == "x" && value == "cuda"));
    let (to_compiler, to_linker) = (is_sccache || forwards(Scope::HostCompiler), forwards(Scope::Linker));
    for item in items.iter_mut().filter(|_| !to_compiler) {
        match item {
            Item::Unknown(flag) if options::SCCACHES.iter().any(|name| flag == name) => {}
            Item::Unknown(flag) if to_linker => {
                *item = Item::Option(recognise("-Xlinker".as_ref()).expect("it is an option").0, flag.clone())
            }
            Item::Unknown(flag) => {
                fail!("unknown option {}; -Xcompiler passes a flag to clang", flag.display())
            }
            _ => {}
        }
    }
    let mut invocation = Invocation::default();
    apply_items(&mut invocation, items)?;
    invocation.relocatable |= invocation.asks_for(Goal::DeviceLink);
    Ok(invocation)
}

/// Adds those of nvcc's options that a build system has given to clang itself.
pub(super) fn apply_among_clangs(invocation: &mut Invocation, words: Words, dir: &Path) -> Result<()> {
    invocation.language = None;
    apply_items(invocation, parse(words, dir)?)
}

/// How many words, from this one, make up an option that only nvcc has.
pub(super) fn length_of_option(word: &OsStr, next: Option<&OsString>) -> Option<usize> {
    let (spec, joined) = recognise(word)?;
    let is_nvccs = match spec.effect {
        // Clang's -Werror has other values, or none.
        Effect::Choice(kinds) if spec.short == "Werror" => {
            let first = joined.or(next.map(OsString::as_os_str)).and_then(|value| value.pieces(b',').next());
            kinds.iter().any(|(kind, _)| first.is_some_and(|first| first == *kind))
        }
        _ if word.begins("--") => !CLANGS_OWN.iter().any(|own| own.strip_prefix("--") == Some(spec.long)),
        _ => !CLANGS_OWN.iter().any(|own| own.strip_prefix('-') == Some(spec.short)),
    };
    is_nvccs.then_some(if joined.is_none() && spec.takes != Takes::Nothing { 2 } else { 1 })
}

/// The spellings that only nvcc has, each with whether it takes a value.
pub fn spellings() -> impl Iterator<Item = (String, bool)> {
    let both = |spec: &Spec| {
        [format!("-{}", spec.short), format!("--{}", spec.long)]
            .map(|name| (name, spec.takes != Takes::Nothing))
    };
    OPTIONS.iter().flat_map(both).filter(|(name, _)| !CLANGS_OWN.contains(&name.as_str()))
}

/// What takes effect at once.
enum Unit {
    Nvccs(&'static Spec, OsString),
    HostCompilers(Words),
    File(OsString),
}

fn apply_items(invocation: &mut Invocation, items: Vec<Item>) -> Result<()> {
    invocation.is_for_nvcc = true;
    let mut units = without_overridden(with_values(items));
    refuse_conflicts(&units)?;
    // nvcc puts the host compiler's options before its own, but leaves the linker's among the files.
    units.sort_by_key(|unit| match unit {
        Unit::Nvccs(spec, _) if LAST.contains(&spec.short) => FIRST.len() + 2,
        Unit::Nvccs(spec, _) => {
            FIRST.iter().position(|short| *short == spec.short).unwrap_or(FIRST.len() + 1)
        }
        Unit::HostCompilers(words) if !clang::is_for_linker(&words[0]) => FIRST.len(),
        _ => FIRST.len() + 1,
    });
    for unit in units {
        match unit {
            Unit::Nvccs(spec, value) => apply(invocation, spec, &value)?,
            Unit::HostCompilers(words) => clang::apply(invocation, &words, Scope::HostCompiler),
            Unit::File(name) => {
                let file = file(name.into(), invocation.language.as_deref())?;
                invocation.arguments.push(Argument::File(file));
            }
        }
    }
    Ok(())
}

/// Joins each option for the host compiler to its value, which may come in a later `-Xcompiler`.
fn with_values(items: Vec<Item>) -> Vec<Unit> {
    let (mut units, mut waiting) = (Vec::new(), None);
    for item in items {
        match item {
            Item::Option(Spec { effect: Effect::HostCompiler, .. }, word) | Item::Unknown(word) => {
                if let Some(Unit::HostCompilers(words)) = waiting.take().map(|index: usize| &mut units[index])
                {
                    words.push(word);
                } else {
                    waiting = clang::takes_value(&word).then_some(units.len());
                    units.push(Unit::HostCompilers(vec![word]));
                }
            }
            Item::Option(spec, value) => units.push(Unit::Nvccs(spec, value)),
            Item::File(name) => units.push(Unit::File(name)),
        }
    }
    units
}

/// Of an option that takes one value, only the last counts.
fn without_overridden(mut units: Vec<Unit>) -> Vec<Unit> {
    let mut seen = BTreeSet::new();
    units.reverse();
    units.retain(
        |unit| !matches!(unit, Unit::Nvccs(spec, _) if spec.takes == Takes::One && !seen.insert(spec.long)),
    );
    units.reverse();
    units
}

fn refuse_conflicts(units: &[Unit]) -> Result<()> {
    let has = |option: &str| {
        let (short, wanted) = option.split_once('=').unwrap_or((option, ""));
        units
            .iter()
            .any(|unit| matches!(unit, Unit::Nvccs(spec, value) if spec.short == short && value == wanted))
    };
    match options::CONFLICTS.iter().find(|pair| pair.iter().copied().all(has)) {
        Some([first, second]) => fail!("-{first} cannot be used with -{second}"),
        None => Ok(()),
    }
}

fn apply(invocation: &mut Invocation, spec: &Spec, value: &OsStr) -> Result<()> {
    let name = spec.long;
    let not_among = |allowed: Vec<&str>| {
        error!("--{name} cannot be `{}`; choose from: {}", value.display(), allowed.join(", "))
    };
    match spec.effect {
        Effect::Pass(flags) => add(invocation, flags, value),
        Effect::Choice(choices) => match choices.iter().find(|(choice, _)| value == *choice) {
            Some((_, flags)) => add(invocation, flags, value),
            None => return Err(not_among(choices.iter().map(|(choice, _)| *choice).collect())),
        },
        Effect::Number(_) if value.to_str().is_none_or(|text| text.parse::<u32>().is_err()) => {
            fail!("--{name} needs a number, not `{}`", value.display())
        }
        Effect::Number(flags) => add(invocation, flags, value),
        Effect::Make(goal) => drop(invocation.goals.insert(goal)),
        Effect::Set(set) => set(invocation, value),
        Effect::SetAmong(allowed, set) => match allowed.iter().find(|choice| value == **choice) {
            Some(choice) => set(invocation, choice),
            None => return Err(not_among(allowed.to_vec())),
        },
        Effect::Try(set) => set(invocation, value)?,
        Effect::Harmless(_) | Effect::Forward(_) | Effect::HostCompiler | Effect::Include => {}
        Effect::Warned(reason) => invocation.warnings.push(format!("--{name} has no effect: {reason}")),
        Effect::Refused(reason) => fail!("--{name} is not supported: {reason}"),
    }
    Ok(())
}

fn add(invocation: &mut Invocation, flags: Flags, value: &OsStr) {
    let filled = |word: &str| word.strip_suffix("{}").map_or(word.into(), |start| word![start, value]);
    flags.iter().for_each(|(scope, flag)| invocation.add(*scope, flag.split(' ').map(filled).collect()));
}

/// Unlike clang's, nvcc's `-x` covers every source, and no object or library.
fn file(path: PathBuf, language: Option<&OsStr>) -> Result<File> {
    let name = path.file_name().unwrap_or_default().to_string_lossy();
    let extension = name.rsplit_once('.').map_or("", |(_, extension)| extension);
    let has_version = |(_, version): (&str, &str)| version.bytes().all(|c| c == b'.' || c.is_ascii_digit());
    let (kind, language) = match (language.and_then(OsStr::to_str), extension) {
        (_, "o" | "obj" | "a" | "lib" | "so") => (Kind::Binary, None),
        _ if name.rsplit_once(".so.").is_some_and(has_version) => (Kind::Binary, None),
        (Some("cu" | "cuda"), _) | (None, "cu") => (Kind::Cuda, Some("cuda")),
        (Some("c"), _) | (None, "c") => (Kind::C, Some("c")),
        (Some(_), _) | (None, "cc" | "cpp" | "cxx" | "c++" | "C") => (Kind::Host, Some("c++")),
        (None, "i") => (Kind::C, Some("cpp-output")),
        (None, "ii") => (Kind::Host, Some("c++-cpp-output")),
        (None, "ptx") => (Kind::Ptx, None),
        (None, "cubin" | "fatbin") => (Kind::DeviceBinary, None),
        _ => fail!("cannot tell what {} holds; name its language with -x", path.display()),
    };
    Ok(File { path, kind, language: language.map(OsString::from) })
}
