//! The `nvcc` front: takes nvcc's command line, and drives clang and the toolkit's own tools.

mod about;
mod dependencies;
mod link;
mod module_id;
mod options;
mod parse;
mod request;
mod runner;
mod scratch;
mod targets;
#[cfg(test)]
mod tests;
pub mod translate;
mod unit;

use std::collections::BTreeSet;
use std::ffi::OsString;
use std::io::{self, Error, Result, Write};
use std::path::{Path, PathBuf};
use std::process::{Command, ExitCode};
use std::{env, fs};

use super::sm::Sm;
use super::{Settings, child, words};
use options::{Phase, Setting, Tool};
use request::Request;
use runner::Runner;
use targets::Targets;
use unit::Unit;

/// Code and flags written for nvcc and GCC are allowed what those allow.
const DIALECT: &[&str] = &[
    "-Qunused-arguments",
    "-Wno-unknown-warning-option",
    "-Wno-ignored-optimization-argument",
    "-Wno-c++11-narrowing",
    "-Wno-invalid-constexpr",
    "-Wno-register",
    "-Wno-enum-constexpr-conversion",
    "-Wno-missing-template-arg-list-after-template-kw",
];

struct Front<'a> {
    root: &'a Path,
    request: Request,
    targets: Targets,
    runner: Runner,
}

pub fn run(root: &Path, arguments: Vec<OsString>) -> Result<ExitCode> {
    let not_text = |word: OsString| Error::other(format!("{} is not valid UTF-8", word.display()));
    let arguments =
        arguments.into_iter().map(|word| word.into_string().map_err(not_text)).collect::<Result<_>>()?;
    let variable = |name| words::split(&env::var(name).unwrap_or_default());
    let request =
        Request::read(&[variable("NVCC_PREPEND_FLAGS"), arguments, variable("NVCC_APPEND_FLAGS")].concat())?;
    let settings = Settings::read(root)?;
    if let Some(answer) = about::answer(&request, &settings) {
        return io::stdout().write_all(answer.as_bytes()).map(|()| ExitCode::SUCCESS);
    }
    for warning in request.warnings.iter().chain(&foreign_host_compiler(&request, root)) {
        eprintln!("nvcc: warning: {warning}");
    }
    let targets = Targets::of(&request, root, &settings)?;
    Front { root, targets, runner: Runner::new(&request)?, request }.make()
}

/// One compiler must see both the host and the device side of a file.
fn foreign_host_compiler(request: &Request, root: &Path) -> Option<String> {
    let named = request.last(Setting::HostCompiler)?;
    let is_own = matches!(named, "clang" | "clang++")
        || fs::canonicalize(named).is_ok_and(|real| real.starts_with(root));
    (!is_own)
        .then(|| format!("-ccbin {named} has no effect: the toolchain's clang compiles the host code too"))
}

impl Front<'_> {
    fn make(&self) -> Result<ExitCode> {
        if self.runner.prints_steps {
            self.print_variables();
        }
        let count = self.request.files().count();
        if count == 0 {
            return Err(Error::other("no input files"));
        }
        match self.request.phase() {
            Phase::Link => self.link(self.objects()?, &self.output("a.out"))?,
            Phase::Run => return self.link_and_run(),
            Phase::Library => self.archive(self.objects()?, &self.output("a.a"))?,
            phase if phase >= Phase::Cubin && self.request.phases.contains(&Phase::DeviceLink) => self
                .device_link(
                    &self.objects()?,
                    phase,
                    &self.output(&format!("a_dlink.{}", extension(phase))),
                )?,
            _ if count > 1 && self.request.has(Setting::Output) => {
                return Err(Error::other("-o names one file, but there are several to compile"));
            }
            phase => {
                for (unit, file) in self.units()?.iter().zip(self.request.files()) {
                    self.compile(unit, phase, &format!("{}.{}", stem(file), extension(phase)))?;
                }
            }
        }
        Ok(ExitCode::SUCCESS)
    }

    fn compile(&self, unit: &Unit, phase: Phase, default_name: &str) -> Result<()> {
        let output = self.output(default_name);
        let named = self.request.last(Setting::Output);
        match phase {
            Phase::Dependencies | Phase::UserDependencies => {
                unit.scan(if phase == Phase::Dependencies { "-M" } else { "-MM" })?;
                let rule = unit.rule(&self.in_output_dir(default_name))?;
                return self.write(self.request.last(Setting::DependencyFile).or(named), rule.as_bytes());
            }
            Phase::Preprocess => self.write(named, &unit.preprocessed()?)?,
            Phase::Ptx => unit.ptx(only(self.targets.0.keys().copied(), "-ptx", "virtual")?, &output)?,
            Phase::Cubin => {
                let (from, to) = self.only_machine_code()?;
                unit.cubin(from, to, &output)?
            }
            Phase::Fatbin => unit.fatbin(&output)?,
            _ => unit.object(&output)?,
        }
        self.write_rule(unit, &output)
    }

    fn link_and_run(&self) -> Result<ExitCode> {
        let program = Path::new(".").join(self.output("a.out"));
        self.link(self.objects()?, &program)?;
        if self.runner.dryrun {
            return Ok(ExitCode::SUCCESS);
        }
        let mut command = Command::new(program);
        child::tied_to_parent(command.args(self.request.all(Setting::RunArgument)))
            .status()
            .map(child::exit_code)
    }

    fn units(&self) -> Result<Vec<Unit<'_>>> {
        let mut taken = BTreeSet::new();
        let unit = |(number, file): (usize, &str)| {
            let stem = stem(file);
            Unit::new(self, file, if taken.insert(stem.clone()) { stem } else { format!("{stem}.{number}") })
        };
        self.request.files().enumerate().map(unit).collect()
    }

    /// Writes the dependency file that `-MD` or `-MMD` asks for.
    fn write_rule(&self, unit: &Unit, output: &Path) -> Result<()> {
        if self.request.dependency_flag().is_none() {
            return Ok(());
        }
        let beside = output.with_extension("d");
        let file = self.request.last(Setting::DependencyFile).or(beside.to_str());
        self.write(file, unit.rule(output)?.as_bytes())
    }

    fn write(&self, file: Option<&str>, text: &[u8]) -> Result<()> {
        match file {
            _ if self.runner.dryrun => Ok(()),
            None | Some("-") => io::stdout().write_all(text),
            Some(file) => {
                fs::write(file, text).map_err(|error| Error::other(format!("cannot write {file}: {error}")))
            }
        }
    }

    fn only_machine_code(&self) -> Result<(Sm, Sm)> {
        let pairs = self
            .targets
            .0
            .iter()
            .flat_map(|(&from, images)| images.machine_code.iter().map(move |&to| (from, to)));
        only(pairs, "-cubin", "real")
    }

    fn output(&self, default_name: &str) -> PathBuf {
        self.request.last(Setting::Output).map_or_else(|| self.in_output_dir(default_name), PathBuf::from)
    }

    fn in_output_dir(&self, name: &str) -> PathBuf {
        Path::new(self.request.last(Setting::OutputDir).unwrap_or_default()).join(name)
    }

    fn tool(&self, name: &str) -> Command {
        Command::new(self.root.join("bin").join(name))
    }

    fn fatbinary(&self) -> Command {
        let mut fatbinary = self.tool("fatbinary");
        fatbinary.arg("-64").args(self.request.flags_for(&[Tool::Fatbinary]));
        fatbinary
    }

    fn image_flag(&self, kind: &str, sm: Sm, file: &Path) -> String {
        format!("--image3=kind={kind},sm={sm},file={}", file.display())
    }

    fn library_flags(&self) -> [String; 2] {
        ["lib", "lib/stubs"].map(|dir| format!("-L{}", self.root.join(dir).display()))
    }
}

fn only<T>(mut items: impl Iterator<Item = T>, option: &str, kind: &str) -> Result<T> {
    let only = items.next().filter(|_| items.next().is_none());
    only.ok_or_else(|| Error::other(format!("{option} needs exactly one {kind} architecture")))
}

fn extension(phase: Phase) -> &'static str {
    match phase {
        Phase::Ptx => "ptx",
        Phase::Cubin => "cubin",
        Phase::Fatbin => "fatbin",
        _ => "o",
    }
}

fn stem(file: &str) -> String {
    Path::new(file).file_stem().unwrap_or_default().display().to_string()
}
