//! What an nvcc command line asks for.

use std::collections::{BTreeMap, BTreeSet};
use std::io::{Error, Result};
use std::path::Path;

use super::options::{BROAD, Effect, Flags, Phase, Setting, Spec, Tool};
use super::parse::{Item, parse};

/// How host flags begin that would also change device code, if clang gave them to both.
#[rustfmt::skip]
const HOST_ONLY: &[&str] = &[
    "--coverage", "-O", "-fapprox-func", "-fassociative-math", "-fcoverage", "-fdenormal", "-ffast-math",
    "-ffinite-math", "-ffp-", "-finstrument", "-flto", "-fno-honor", "-fno-inline", "-fno-signed-zeros",
    "-fno-unroll", "-fprofile", "-freciprocal-math", "-frounding-math", "-fsanitize", "-fstack-", "-ftest-coverage",
    "-funsafe-math", "-g", "-pg",
];

#[derive(Default)]
pub struct Request {
    pub phases: BTreeSet<Phase>,
    /// Files and linker flags, whose order matters to a link.
    pub inputs: Vec<Input>,
    pub flags: Vec<(Tool, String)>,
    pub settings: BTreeMap<Setting, Vec<String>>,
    pub warnings: Vec<String>,
}

pub enum Input {
    File(String),
    LinkerFlag(String),
}

impl Request {
    pub fn read(words: &[String]) -> Result<Self> {
        Self::read_in(Path::new(""), words)
    }

    pub fn read_in(dir: &Path, words: &[String]) -> Result<Self> {
        let mut items = parse(words, dir)?;
        items.sort_by_key(|item| {
            let is = |short: &&str| matches!(item, Item::Option(spec, _) if spec.short == *short);
            BROAD.iter().position(is).unwrap_or(BROAD.len())
        });
        let mut request = Self::default();
        let mut unknown = None;
        for item in items {
            match item {
                Item::Option(spec, value) => request.apply(spec, value)?,
                Item::File(file) => request.inputs.push(Input::File(file)),
                Item::Unknown(flag) => {
                    unknown.get_or_insert(flag.clone());
                    request.add_host_flag(flag);
                }
            }
        }
        match unknown.filter(|_| !request.has(Setting::ForwardUnknown)) {
            Some(flag) => {
                Err(Error::other(format!("unknown option {flag}; -Xcompiler passes a flag to clang")))
            }
            None => Ok(request),
        }
    }

    fn apply(&mut self, spec: &Spec, value: String) -> Result<()> {
        let name = spec.long;
        match spec.effect {
            Effect::Pass(flags) => self.add(flags, &value),
            Effect::Choice(choices) => match choices.iter().find(|(choice, _)| *choice == value) {
                Some((_, flags)) => self.add(flags, &value),
                None => {
                    let choices: Vec<_> = choices.iter().map(|(choice, _)| *choice).collect();
                    return Err(not_among(name, &value, &choices));
                }
            },
            Effect::Stop(phase) => drop(self.phases.insert(phase)),
            Effect::Set(Setting::HostFlag) => self.add_host_flag(value),
            Effect::Set(setting) => {
                let allowed: &[&str] = match setting {
                    Setting::Relocatable => &["true", "false"],
                    Setting::Language => &["cu", "c++", "c"],
                    _ => &[&value],
                };
                if !allowed.contains(&value.as_str()) {
                    return Err(not_among(name, &value, allowed));
                }
                self.settings.entry(setting).or_default().push(value);
            }
            Effect::Harmless => {}
            Effect::Warned(reason) => self.warnings.push(format!("--{name} has no effect: {reason}")),
            Effect::Refused(reason) => {
                return Err(Error::other(format!("--{name} is not supported: {reason}")));
            }
        }
        Ok(())
    }

    fn add(&mut self, flags: Flags, value: &str) {
        for (tool, flag) in flags {
            let flag = flag.replace("{}", value);
            match tool {
                Tool::Linker => self.inputs.push(Input::LinkerFlag(flag)),
                _ => self.flags.push((*tool, flag)),
            }
        }
    }

    /// As in nvcc, device code sees the macros and types that host flags bring about.
    fn add_host_flag(&mut self, flag: String) {
        if flag.starts_with("-Wl,") || flag.starts_with("-l") {
            self.inputs.push(Input::LinkerFlag(flag));
        } else if HOST_ONLY.iter().any(|start| flag.starts_with(start)) {
            self.flags.push((Tool::Host, flag));
        } else {
            self.flags.push((Tool::Clang, flag));
        }
    }

    pub fn phase(&self) -> Phase {
        self.phases.first().copied().unwrap_or(Phase::Link)
    }

    pub fn flags_for<'a>(&'a self, tools: &'a [Tool]) -> impl Iterator<Item = &'a str> {
        self.flags.iter().filter(|(tool, _)| tools.contains(tool)).map(|(_, flag)| flag.as_str())
    }

    /// The flags for one of clang's passes over a source of this kind.
    pub fn compile_flags(&self, kind: Kind, side: Tool) -> impl Iterator<Item = &str> {
        let flags = self.flags.iter().filter(move |(tool, _)| [Tool::Clang, side].contains(tool));
        flags
            .map(|(_, flag)| flag.as_str())
            .filter(move |flag| kind != Kind::C || !flag.starts_with("-std=c++"))
    }

    pub fn files(&self) -> impl Iterator<Item = &str> {
        self.inputs.iter().filter_map(|input| match input {
            Input::File(file) => Some(file.as_str()),
            Input::LinkerFlag(_) => None,
        })
    }

    pub fn all(&self, setting: Setting) -> &[String] {
        self.settings.get(&setting).map_or(&[], Vec::as_slice)
    }

    pub fn last(&self, setting: Setting) -> Option<&str> {
        self.all(setting).last().map(String::as_str)
    }

    pub fn has(&self, setting: Setting) -> bool {
        self.settings.contains_key(&setting)
    }

    pub fn is_relocatable(&self) -> bool {
        self.last(Setting::Relocatable) == Some("true")
    }

    /// The flag that asks clang for a dependency file beside the output.
    pub fn dependency_flag(&self) -> Option<&'static str> {
        let flags = [(Setting::WithDependencies, "-MD"), (Setting::WithUserDependencies, "-MMD")];
        flags.into_iter().find_map(|(setting, flag)| self.has(setting).then_some(flag))
    }

    /// What a file holds, by `-x` or else by its name.
    pub fn kind(&self, file: &str) -> Result<Kind> {
        let extension = file.rsplit_once('.').map_or("", |(_, extension)| extension);
        Ok(match (self.last(Setting::Language), extension) {
            (_, "o" | "obj" | "a" | "lib" | "so") => Kind::Binary,
            _ if file.contains(".so.") => Kind::Binary,
            (Some("cu"), _) | (None, "cu") => Kind::Cuda,
            (Some("c"), _) | (None, "c") => Kind::C,
            (Some(_), _) | (None, "cc" | "cpp" | "cxx" | "c++" | "C") => Kind::Cxx,
            (None, "ptx") => Kind::Ptx,
            (None, "cubin" | "fatbin") => Kind::DeviceBinary,
            _ => {
                return Err(Error::other(format!(
                    "cannot tell what {file} holds; name its language with -x"
                )));
            }
        })
    }
}

#[derive(Clone, Copy, PartialEq)]
pub enum Kind {
    Cuda,
    C,
    Cxx,
    Ptx,
    DeviceBinary,
    Binary,
}

impl Kind {
    pub fn compiler(self) -> &'static str {
        if self == Self::C { "clang" } else { "clang++" }
    }

    /// Clang's name for it, if it is source code.
    pub fn language(self) -> Option<&'static str> {
        match self {
            Self::Cuda => Some("cuda"),
            Self::C => Some("c"),
            Self::Cxx => Some("c++"),
            _ => None,
        }
    }
}

fn not_among(option: &str, value: &str, allowed: &[&str]) -> Error {
    Error::other(format!("--{option} cannot be `{value}`; choose from: {}", allowed.join(", ")))
}
