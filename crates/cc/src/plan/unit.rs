//! A source file, and the job of each pass over it.

use std::collections::BTreeSet;
use std::ffi::OsString;
use std::hash::{Hash, Hasher};
use std::io::{self, IsTerminal};
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::FileTypeExt;
use std::path::{self, Path, PathBuf};
use std::process::Output;
use std::sync::{Mutex, OnceLock};

use twox_hash::XxHash3_64;

use super::Build;
use super::cc1::{Cc1, FOLDER_OPTIONS};
use super::precompiled::Used;
use crate::args::{Driver, File, Goal, Headers, Kind, Scope, Side};
use crate::error::Result;
use crate::exec::{Input, Job, Tool};
use crate::ir;
use crate::repair::{Copies, nvcc_macro};
use crate::sm::Sm;
use crate::words::{self, Words};

pub struct Unit<'a> {
    pub file: &'a File,
    /// What the paths of its intermediate files begin with.
    stem: PathBuf,
    /// Clang names static kernels and variables after this, so all passes share it and no other unit does.
    pub identity: u64,
    /// The device passes, oldest architecture first, and then the host's.
    pub passes: Vec<Pass>,
}

pub struct Pass {
    /// `None` for the host.
    pub sm: Option<Sm>,
    pub job: Cc1,
    /// The file that clang's driver meant the job to write.
    pub output: Option<PathBuf>,
    /// What it meant to run then, such as an assembler.
    pub sequel: Vec<Tool>,
    pub copies: Mutex<Copies>,
    pub precompiled: OnceLock<Used>,
    /// Options for the back end, which depend on the IR.
    pub tuning: OnceLock<Words>,
}

impl Unit<'_> {
    pub fn path(&self, extension: &str) -> PathBuf {
        word![self.stem, ".", extension].into()
    }

    pub fn pass_path(&self, sm: Option<Sm>, extension: &str) -> PathBuf {
        self.path(&sm.map_or(format!("host.{extension}"), |sm| format!("compute_{sm}.{extension}")))
    }

    pub fn host(&self) -> Option<&Pass> {
        self.passes.last().filter(|pass| pass.sm.is_none())
    }

    pub fn device(&self, sm: Sm) -> Option<&Pass> {
        self.passes.iter().find(|pass| pass.sm == Some(sm))
    }

    fn is_standard_input(&self) -> bool {
        ["-", "/dev/stdin", "/dev/fd/0", "/proc/self/fd/0"].map(Path::new).contains(&&*self.file.path)
    }

    /// Whether the source can be read only once.
    pub fn reads_input(&self) -> bool {
        self.is_standard_input() || self.file.path.metadata().is_ok_and(|file| file.file_type().is_fifo())
    }
}

impl<'a> Build<'a> {
    /// The files that the driver compiles itself. Clang's driver can be left those without device code.
    pub(super) fn find_units(&self) -> Result<Vec<Unit<'a>>> {
        let is_unit = |file: &&File| match file.kind {
            Kind::Cuda | Kind::Ptx | Kind::DeviceBinary => true,
            Kind::C | Kind::Host => self.invocation.is_nvcc(),
            Kind::Header | Kind::Binary => false,
        };
        let (mut units, mut stems) = (Vec::new(), BTreeSet::new());
        for (number, file) in self.invocation.files().filter(is_unit).enumerate() {
            let stem = file.stem();
            let stem = if stems.insert(stem) { stem.into() } else { word![stem, format!(".{number}")] };
            let mut unit = Unit { file, stem: self.intermediate(stem)?, identity: 0, passes: Vec::new() };
            if unit.reads_input() {
                // Each pass reads it anew.
                let mut copy = fs_err::File::create(unit.path("stdin"))?;
                match unit.is_standard_input() {
                    true => io::copy(&mut io::stdin(), &mut copy)?,
                    false => io::copy(&mut fs_err::File::open(&file.path)?, &mut copy)?,
                };
            }
            unit.identity = self.identity(&unit)?;
            units.push(unit);
        }
        let questions: Vec<_> = (units.iter().enumerate())
            .flat_map(|(number, unit)| self.sides(unit.file).map(move |side| (number, unit, side)))
            .map(|(number, unit, side)| {
                (number, side, self.clang_for(unit, side).lead(["-###"]), OnceLock::new())
            })
            .collect();
        let ask = |(.., tool, answer): &(usize, Side, Tool, OnceLock<Output>)| -> Result<()> {
            answer.set(self.runner.capture(tool)?).map_err(|_| unreachable!("each is asked once"))
        };
        let job = |question| Job { after: Vec::new(), work: Box::new(move || ask(question)) };
        self.runner.all(questions.iter().map(job).collect())?;
        for (number, side, tool, answer) in questions {
            let passes =
                self.passes(&units[number], side, &tool, answer.into_inner().expect("it was asked"))?;
            units[number].passes.extend(passes);
        }
        units.iter_mut().for_each(|unit| self.define_nvcc(unit));
        Ok(units)
    }

    fn define_nvcc(&self, unit: &mut Unit) {
        let is_wanted = unit.file.kind == Kind::Cuda && self.policy.defines_nvcc();
        let Some(Pass { job, .. }) = unit.passes.first().filter(|_| is_wanted) else { return };
        let folders = FOLDER_OPTIONS.into_iter().flat_map(|option| job.values(option));
        let folders: Vec<_> =
            folders.map(Path::new).filter(|folder| !folder.starts_with(&self.toolchain.root)).collect();
        let forced = job.values("-include").flat_map(|name| {
            [Path::new("")].into_iter().chain(folders.iter().copied()).map(move |folder| folder.join(name))
        });
        let files = nvcc_macro::copies(forced.chain([unit.file.path.clone()]).collect(), &folders);
        for pass in &mut unit.passes {
            pass.copies.get_mut().expect("no holder panics").files = files.clone();
        }
    }

    fn identity(&self, unit: &Unit) -> Result<u64> {
        let mut hasher = XxHash3_64::new();
        if let Some(seed) = &self.invocation.symbols.seed {
            seed.hash(&mut hasher);
        } else if self.invocation.relocatable {
            // The same command in another folder may read other headers.
            (path::absolute(&unit.file.path)?, std::env::current_dir()?, &self.invocation.output)
                .hash(&mut hasher);
            self.invocation
                .flags(&[Scope::Both, Scope::HostCompiler])
                .for_each(|flag| flag.hash(&mut hasher));
            let source = if unit.reads_input() { unit.path("stdin") } else { unit.file.path.clone() };
            std::fs::read(source).ok().hash(&mut hasher);
        }
        Ok(hasher.finish())
    }

    fn sides(&self, file: &File) -> impl Iterator<Item = Side> + use<> {
        let (goal, only) = (self.invocation.goal(), self.invocation.only);
        let is_for_device = matches!(goal, Goal::Ptx | Goal::Cubin | Goal::Fatbin) && !self.links();
        // Any other analysis writes one file.
        let is_for_host = goal == Goal::Analysis && !self.invocation.has_flag(&["-fsyntax-only"]);
        let device = file.kind == Kind::Cuda && only.map_or(!is_for_host, |only| only == Side::Device);
        // nvcc lists the host's headers too, whatever it makes.
        let lists_hosts =
            self.invocation.is_nvcc() && self.invocation.dependencies.wanted.is_some() && device;
        let host = file.is_source() && (!is_for_device || lists_hosts) && only != Some(Side::Device);
        [device.then_some(Side::Device), host.then_some(Side::Host)].into_iter().flatten()
    }

    /// The call of clang's driver that would compile one side of a unit.
    pub(super) fn clang_for(&self, unit: &Unit, side: Side) -> Tool {
        let mut words = Words::from_iter(io::stderr().is_terminal().then(|| "-fcolor-diagnostics".into()));
        let options = self.policy.options(unit.file).into_iter();
        words.extend(
            options.filter(|(only, _)| only.is_none_or(|only| only == side)).flat_map(|(_, words)| words),
        );
        if unit.file.kind == Kind::Cuda {
            let archs =
                self.policy.targets.images.keys().rev().take(if side == Side::Host { 1 } else { usize::MAX });
            words.extend(archs.map(|sm| format!("--offload-arch=sm_{sm}").into()));
            let only = if side == Side::Host { "--cuda-host-only" } else { "--cuda-device-only" };
            words.extend(words![only, "--no-offload-new-driver"]);
        }
        words.extend(match (self.invocation.goal(), side) {
            (Goal::Analysis, _) => {
                self.invocation.output.iter().flat_map(|file| words!["-o", file]).collect()
            }
            (Goal::Dependencies | Goal::Preprocess, _) => words!["-E"],
            (Goal::Cubin, Side::Device) if self.emits_llvm() => words!["-c"],
            (_, Side::Device) => words!["-S"],
            (Goal::Assembly, Side::Host) => words!["-S", "-o", self.host_output(unit)],
            (_, Side::Host) => words!["-c", "-o", self.host_output(unit)],
        });
        words.extend(unit.file.language.iter().flat_map(|language| words!["-x", language]));
        words.extend(words!["--", if unit.reads_input() { Path::new("-") } else { &unit.file.path }]);
        let driver = match self.invocation.driver {
            Driver::Nvcc if unit.file.kind == Kind::C => Driver::C,
            driver => driver,
        };
        self.toolchain.clang(driver).args(words)
    }

    /// Reads what clang's driver printed: its jobs, which begin with a blank and a quote, and its messages.
    fn passes(&self, unit: &Unit, side: Side, tool: &Tool, mut answer: Output) -> Result<Vec<Pass>> {
        let (mut rest, mut messages, mut passes) = (&answer.stderr[..], Vec::new(), Vec::<Pass>::new());
        while let Some(line) = rest.split_inclusive(|byte| *byte == b'\n').next() {
            if !line.starts_with(b" \"") {
                let is_about_clang = memchr::memmem::find(line, b"warning: ")
                    .or(memchr::memmem::find(line, b"error: "))
                    .is_none();
                messages.extend(
                    line.iter()
                        .filter(|_| !is_about_clang || (self.prints_steps() && !self.invocation.is_nvcc())),
                );
                rest = &rest[line.len()..];
                continue;
            }
            let words = words::take_line(&mut rest);
            if !answer.status.success() {
                continue;
            }
            match (Cc1::read(&words[1..]), passes.last_mut().filter(|_| side == Side::Host)) {
                (Some((job, output)), None) => passes.push(self.pass(unit, side, job, output)?),
                (_, Some(pass)) if words[1] == "-cc1as" => {
                    pass.sequel.push(self.toolchain.clang_job(words[1..].into()))
                }
                (_, Some(pass)) => pass.sequel.push(Tool::new(&words[0]).args(&words[1..])),
                (None, None) => fail!(
                    "clang planned a job that the driver does not know: {}",
                    words::join(&words).display()
                ),
            }
        }
        answer.stderr = messages;
        self.runner.report(tool, answer)?;
        passes.sort_by_key(|pass| pass.sm);
        let wanted = if side == Side::Host { 1 } else { self.policy.targets.images.len() };
        if passes.len() != wanted {
            fail!("clang planned {} passes over {}, not {wanted}", passes.len(), unit.file.path.display());
        }
        Ok(passes)
    }

    fn pass(&self, unit: &Unit, side: Side, mut job: Cc1, output: Option<OsString>) -> Result<Pass> {
        let sm = job.values("-target-cpu").last().filter(|_| side == Side::Device);
        let sm = sm.map(|name| Sm::parse(&name.to_string_lossy())).transpose()?;
        job = job.with(sm.map(|sm| self.policy.arch_macros(sm)).unwrap_or_default());
        job = job.with(words![format!("-cuid={:x}", unit.identity)]);
        let dependencies = &self.invocation.dependencies;
        if let Some(headers) = dependencies.wanted {
            job = job.with(words!["-dependency-file", unit.pass_path(sm, "d"), "-MT", "object"]);
            job =
                job.with((headers == Headers::All).then(|| "-sys-header-deps".into()).into_iter().collect());
            job = job.with(dependencies.may_be_missing.then(|| "-MG".into()).into_iter().collect());
        }
        Ok(Pass {
            sm,
            job,
            output: output.map(Into::into),
            sequel: Vec::new(),
            copies: Mutex::default(),
            precompiled: OnceLock::new(),
            tuning: OnceLock::new(),
        })
    }

    /// Every job of clang's compiler is started by a tool from here.
    pub(super) fn cc1(&self, unit: &Unit, job: &Cc1) -> Tool {
        let mut tool = self.toolchain.clang_job(job.words());
        if unit.reads_input() {
            tool.input = Input::File(unit.path("stdin"));
        }
        tool
    }

    pub(super) fn emits_llvm(&self) -> bool {
        self.invocation.has_flag(&["-emit-llvm"])
    }

    /// The object, or what is asked for in its place.
    pub(super) fn host_output(&self, unit: &Unit) -> PathBuf {
        let extension = match (self.invocation.goal(), self.emits_llvm()) {
            _ if self.links() => return unit.path("o"),
            (Goal::Assembly, true) => ".ll",
            (Goal::Assembly, false) => ".s",
            (_, true) => ".bc",
            (_, false) => ".o",
        };
        self.output(word![unit.file.stem(), extension])
    }

    /// Whether the host's IR must tell what is visible by default from what the source makes visible.
    pub(super) fn visibility_marker(&self, host: &Pass) -> Option<Words> {
        let is_default = host.job.joined("-fvisibility=").is_none_or(|kind| kind.as_bytes() == b"default");
        (self.policy.hides_kernels() && is_default).then(|| words![ir::VISIBILITY_MARKER])
    }
}
