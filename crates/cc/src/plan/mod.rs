//! The steps that an invocation takes, which are then run or printed.

mod cc1;
mod compile;
mod database;
pub mod dependencies;
mod device_link;
mod libstdcxx;
mod link;
mod pass;
mod precompiled;
mod preprocess;
mod reconcile;
mod relocatable;
mod unit;

use std::env;
use std::ffi::{OsStr, OsString};
use std::io::{self, Write};
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};
use std::sync::OnceLock;

use unit::Unit;

use crate::args::{Goal, Invocation, Kind, Targets};
use crate::error::Result;
use crate::exec::{Job, Runner, Tool, say};
use crate::headers::Cache;
use crate::policy::{self, Policy};
use crate::toolchain::Toolchain;
use crate::toolchain::project::Project;
use crate::words;

/// What steps are made from.
pub struct Build<'a> {
    invocation: &'a Invocation,
    toolchain: &'a Toolchain,
    policy: Policy<'a>,
    runner: &'a Runner<'a>,
    units: Vec<Unit<'a>>,
    headers: OnceLock<Option<Cache>>,
}

pub struct Plan<'a> {
    build: &'a Build<'a>,
    steps: Vec<Step<'a>>,
}

/// A step's place in the plan.
type Id = usize;
type Tender<'a> = Box<dyn FnOnce(&Tool) -> Result<()> + Send + 'a>;

struct Step<'a> {
    after: Vec<Id>,
    action: Action<'a>,
}

enum Action<'a> {
    Run(Tool),
    /// Clang's own driver, which answers `-v` and `-###` itself.
    Delegate(Tool),
    /// A tool that the driver runs in a way of its own.
    Tend(Tool, Tender<'a>),
    /// Work that the driver does itself, and what to call it.
    Do(&'static str, Box<dyn FnOnce() -> Result<()> + Send + 'a>),
}

impl<'a> Build<'a> {
    pub fn new(invocation: &'a Invocation, toolchain: &'a Toolchain, runner: &'a Runner<'a>) -> Result<Self> {
        let targets = Targets::of(invocation, toolchain)?;
        let policy = Policy { invocation, settings: &toolchain.settings, targets };
        let mut build =
            Self { invocation, toolchain, policy, runner, units: Vec::new(), headers: OnceLock::new() };
        if invocation.is_nvcc() {
            build.introduce();
        }
        build.check_files()?;
        if let Some(project) = toolchain.project.as_ref().filter(|_| invocation.has_cuda_source())
            && let Some(fault) =
                project.check_archs(build.policy.targets.images.keys().copied(), &toolchain.settings.archs)
        {
            fail!("{fault}");
        }
        build.units = build.find_units()?;
        Ok(build)
    }

    pub fn plan(&'a self) -> Result<Plan<'a>> {
        let mut plan = Plan { build: self, steps: Vec::new() };
        match self.invocation.goal() {
            Goal::Dependencies | Goal::Preprocess => plan.preprocess()?,
            _ if self.links() => plan.link()?,
            _ => self.units.iter().try_for_each(|unit| plan.compile(unit).map(drop))?,
        }
        if !self.links() {
            plan.compile_other_files();
        }
        plan.write_database_entries();
        Ok(plan)
    }

    /// The code that it may have written.
    pub fn outputs(&self) -> Vec<PathBuf> {
        let invocation = self.invocation;
        let extension = match invocation.goal() {
            goal if goal <= Goal::Analysis || invocation.conduct.dryrun => return Vec::new(),
            _ if self.links() => return vec![self.output("a.out")],
            Goal::Ptx => ".ptx",
            Goal::Cubin => ".cubin",
            Goal::Fatbin => ".fatbin",
            Goal::Assembly => ".s",
            _ => ".o",
        };
        let sources = invocation.files().filter(|file| file.kind != Kind::Binary);
        sources.map(|file| self.output(word![file.stem(), extension])).collect()
    }

    /// What a compile depends on beyond the files that it reads.
    fn project_dependencies(&self) -> impl Iterator<Item = PathBuf> {
        let is_wanted =
            self.invocation.dependencies.wanted.is_some() && self.invocation.goal() > Goal::Dependencies;
        self.toolchain.project.iter().filter(move |_| is_wanted).flat_map(Project::inputs)
    }

    /// Whether all files go into one.
    fn links(&self) -> bool {
        match self.invocation.goal() {
            Goal::Cubin | Goal::Fatbin => self.invocation.asks_for(Goal::DeviceLink),
            goal => goal > Goal::Object,
        }
    }

    fn check_files(&self) -> Result<()> {
        let invocation = self.invocation;
        if invocation.is_nvcc() && invocation.files().next().is_none() {
            fail!("no input files");
        }
        let Some(output) = &invocation.output else { return Ok(()) };
        let mut sources = invocation.files().filter(|file| file.is_source());
        let inputs = if invocation.is_nvcc() { invocation.files().count() } else { sources.clone().count() };
        if inputs > 1 && !self.links() && (invocation.is_nvcc() || invocation.has_cuda_source()) {
            fail!("-o names one file, but there are several to compile");
        }
        match output.canonicalize() {
            Ok(real)
                if real.is_file()
                    && sources.any(|file| file.path.canonicalize().is_ok_and(|it| it == real)) =>
            {
                fail!("-o {} would overwrite a source", output.display())
            }
            _ => Ok(()),
        }
    }

    /// CMake finds the toolkit, the linker and the default architecture in these lines of nvcc's.
    fn introduce(&self) {
        if !self.prints_steps() {
            return;
        }
        let root = &self.toolchain.root;
        let archs: Vec<_> =
            self.policy.targets.images.keys().map(|sm| format!("-arch compute_{sm}")).collect();
        let variables = [
            ("TOP", root.into()),
            ("NVVMIR_LIBRARY_DIR", root.join("nvvm/libdevice").into()),
            ("PATH", env::var_os("PATH").unwrap_or_default()),
            ("INCLUDES", words::join([word!["-I", root.join("include")]])),
            ("LIBRARIES", words::join(policy::link::library_folders(root))),
            ("ARCHS", words::join([archs.join(" ")])),
        ];
        variables.iter().for_each(|(name, value)| say(word!["#$ ", name, "=", value, "\n"].as_bytes()));
    }

    fn prints_steps(&self) -> bool {
        self.invocation.conduct.dryrun || self.invocation.conduct.verbose
    }

    /// In the form of the compiler that was called, since build systems read it.
    fn print(&self, action: &Action) {
        let line = match action {
            Action::Delegate(_) => return,
            Action::Do(what, _) => format!("-- {what} --").into(),
            Action::Run(tool) | Action::Tend(tool, _)
                if self.invocation.conduct.dryrun && !self.invocation.is_nvcc() =>
            {
                tool.words().map(words::quoted).collect::<Vec<_>>().join(OsStr::new(" "))
            }
            Action::Run(tool) | Action::Tend(tool, _) => words::join(tool.words()),
        };
        say(word![if self.invocation.is_nvcc() { "#$ " } else { " " }, line, "\n"].as_bytes());
    }

    /// The file that `-o` names, or else one of this name.
    fn output(&self, name: impl AsRef<Path>) -> PathBuf {
        self.invocation.output.clone().unwrap_or_else(|| self.invocation.output_dir.join(name))
    }

    fn intermediate(&self, name: impl Into<OsString>) -> Result<PathBuf> {
        Ok(self.runner.intermediates()?.join(name.into()))
    }
}

impl<'a> Plan<'a> {
    pub fn carry_out(self) -> Result<()> {
        let build = self.build;
        let job = |Step { after, action }: Step<'a>| {
            let work = move || {
                if build.prints_steps() {
                    build.print(&action);
                }
                match action {
                    Action::Delegate(tool) => build.runner.run(&tool).map(drop),
                    _ if build.invocation.conduct.dryrun => Ok(()),
                    Action::Run(tool) => build.runner.run(&tool).map(drop),
                    Action::Tend(tool, work) => work(&tool),
                    Action::Do(_, work) => work(),
                }
            };
            Job { after, work: Box::new(work) }
        };
        let mut jobs = self.steps.into_iter().map(job);
        match build.invocation.conduct.dryrun {
            true => jobs.try_for_each(|job| (job.work)()),
            false => build.runner.all(jobs.collect()),
        }
    }

    fn add(&mut self, after: impl IntoIterator<Item = Id>, action: Action<'a>) -> Id {
        self.steps.push(Step { after: after.into_iter().collect(), action });
        self.steps.len() - 1
    }

    fn run(&mut self, after: impl IntoIterator<Item = Id>, tool: Tool) -> Id {
        self.add(after, Action::Run(tool))
    }

    fn task(
        &mut self,
        after: impl IntoIterator<Item = Id>,
        what: &'static str,
        work: impl FnOnce() -> Result<()> + Send + 'a,
    ) -> Id {
        self.add(after, Action::Do(what, Box::new(work)))
    }

    /// Every step so far.
    fn everything(&self) -> std::ops::Range<Id> {
        0..self.steps.len()
    }
}

/// Writes a file, or standard output for none or `-`.
fn write(file: Option<&Path>, text: &[u8]) -> Result<()> {
    match file.filter(|file| *file != Path::new("-")) {
        Some(file) => Ok(fs_err::write(file, text)?),
        None => Ok(io::stdout().write_all(text)?),
    }
}
