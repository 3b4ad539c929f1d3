//! The steps of one pass: the front end, which stops at IR, and the back end, which goes on from
//! the IR that the driver has rewritten.

use std::cell::OnceCell;
use std::path::Path;
use std::process::Output;

use memchr::memmem;

use super::cc1::Cc1;
use super::unit::{Pass, Unit};
use super::{Action, Build, Id, Plan};
use crate::args::Kind;
use crate::error::Result;
use crate::exec::Tool;
use crate::ir::{self, Module};
use crate::repair;

/// One error can hide the next, so a repaired source is parsed again, up to this often.
const MOST_REPAIR_ROUNDS: usize = 10;
/// Makes the forced header leave them out. A source that uses one gets an error with this text.
const WITHOUT_TEXTURES: &str = "__CUCLANG_WITHOUT_TEXTURES";

impl<'a> Plan<'a> {
    /// A pass that makes no device code, and so runs as clang planned it.
    pub(super) fn whole_pass(&mut self, unit: &'a Unit, pass: &'a Pass) -> Id {
        let mut tool = self.build.cc1(unit, &pass.job);
        if let Some(output) = &pass.output {
            tool = tool.writing("-o", output);
        }
        let build = self.build;
        let first = self.add([], Action::Tend(tool, Box::new(|tool| build.parse(unit, pass, tool, None))));
        self.sequel(first, pass)
    }

    pub(super) fn front_end(&mut self, unit: &'a Unit, pass: &'a Pass) -> Id {
        let build = self.build;
        let parse = |tool: &Tool| match build.parse_precompiled(unit, pass) {
            Some(output) => build.runner.report(tool, output).map(drop),
            None => build.parse(unit, pass, tool, build.parse_without_textures(unit, pass, tool)),
        };
        self.add([], Action::Tend(build.front_end(unit, pass), Box::new(parse)))
    }

    pub(super) fn back_end(&mut self, after: Vec<Id>, unit: &'a Unit, pass: &'a Pass, output: &Path) -> Id {
        let build = self.build;
        let tool = build.cc1(unit, &pass.job.back_end(&unit.pass_path(pass.sm, "ll"))).writing("-o", output);
        let first =
            self.add(after, Action::Tend(tool, Box::new(|tool| build.run_back_end(unit, pass, tool))));
        self.sequel(first, pass)
    }

    fn sequel(&mut self, first: Id, pass: &Pass) -> Id {
        pass.sequel.iter().fold(first, |previous, tool| self.run([previous], tool.clone()))
    }
}

impl Build<'_> {
    pub(super) fn front_end(&self, unit: &Unit, pass: &Pass) -> Tool {
        self.cc1(unit, &self.front_end_job(unit, pass)).writing("-o", unit.pass_path(pass.sm, "ll"))
    }

    pub(super) fn front_end_job(&self, unit: &Unit, pass: &Pass) -> Cc1 {
        let mut job = pass.job.front_end();
        if pass.sm.is_none() {
            job = job.with(self.visibility_marker(pass).unwrap_or_default());
            if unit.passes.len() > 1 {
                // With any file as the device code, clang writes the code that registers it.
                job = job.with(words!["-fcuda-include-gpubinary", "/dev/null"]);
            }
        }
        job
    }

    /// `None` if the source needs them.
    fn parse_without_textures(&self, unit: &Unit, pass: &Pass, tool: &Tool) -> Option<Output> {
        let has = |text: &[u8], part: &str| memmem::find(text, part.as_bytes()).is_some();
        (self.toolchain.settings.has_fix("lazy-textures") && !unit.reads_input()).then_some(())?;
        let source = std::fs::read(&unit.file.path).ok()?;
        (!has(&source, "TextureObject") && !has(&source, "SurfaceObject")).then_some(())?;
        let tool = self.reading_copies(unit, pass, tool).ok()?.args(["-D", WITHOUT_TEXTURES]);
        self.runner.capture(&tool).ok().filter(|output| !has(&output.stderr, WITHOUT_TEXTURES))
    }

    fn parse(&self, unit: &Unit, pass: &Pass, tool: &Tool, first: Option<Output>) -> Result<()> {
        let mut output = match first {
            Some(output) => output,
            None => self.runner.capture(&self.reading_copies(unit, pass, tool)?)?,
        };
        let may_repair = unit.file.kind == Kind::Cuda && self.toolchain.settings.has_fix("source-repairs");
        let has_device_passes = pass.sm.is_none() && unit.passes.len() > 1;
        let list_macros = || {
            let file = has_device_passes.then(|| unit.pass_path(None, "macros"))?;
            let listing = pass.job.for_any_file().with(words!["-E", "-dM", "-w", "-o", file]);
            self.runner.capture(&self.cc1(unit, &listing)).ok()?;
            Some(repair::Macros::read(&std::fs::read(file).unwrap_or_default()))
        };
        let macros = OnceCell::new();
        let host_macros = || macros.get_or_init(list_macros).as_ref();
        for _ in (0..MOST_REPAIR_ROUNDS).filter(|_| may_repair) {
            if output.status.success() {
                break;
            }
            let repair =
                |messages: &[u8]| pass.copies.lock().expect("no holder panics").repair(messages, host_macros);
            let mut repairs = repair(&output.stderr);
            if repairs.is_empty() && has_device_passes && repair::omits_callers(&output.stderr) {
                let whole = self.reading_copies(unit, pass, tool)?.args(["-ftemplate-backtrace-limit=0"]);
                repairs = repair(&self.runner.capture(&whole)?.stderr);
            }
            if repairs.is_empty() {
                repairs.extend(pass.copies.lock().expect("no holder panics").defer_errors(&output.stderr));
            }
            if repairs.is_empty() {
                break;
            }
            for repair in repairs.iter().filter(|_| self.prints_steps()) {
                self.runner.messages.show(format!("cuclang: note: {repair}\n").as_bytes());
            }
            let repaired = self.reading_copies(unit, pass, tool)?.args(["-ferror-limit", "200"]);
            let next = self.runner.capture(&repaired)?;
            if repair::went_too_far(&next.stderr) {
                break;
            }
            output = next;
        }
        if !output.status.success() && unit.file.kind == Kind::Cuda {
            let advice: String = repair::advice(&output.stderr).collect();
            output.stderr.extend(advice.bytes());
        }
        self.runner.report(tool, output).map(drop)
    }

    /// The same job, but with the pass's repaired copies in the place of their files.
    pub(super) fn reading_copies(&self, unit: &Unit, pass: &Pass, tool: &Tool) -> Result<Tool> {
        let copies = pass.copies.lock().expect("no holder panics");
        let mut tool = tool.clone().args(copies.defers_errors.then_some("-fgpu-defer-diag"));
        for (number, (file, text)) in copies.files.iter().enumerate() {
            let copy = unit.pass_path(pass.sm, &format!("repaired{number}"));
            fs_err::write(&copy, text)?;
            tool = tool.args(words!["-remap-file", word![file, ";", copy]]);
        }
        Ok(tool)
    }

    pub(super) fn final_ptx(&self, unit: &Unit, pass: &Pass, raw: &Path) -> Result<String> {
        let settings = &self.toolchain.settings;
        let read = || fs_err::read(raw).map(|bytes| String::from_utf8_lossy(&bytes).into_owned());
        let mut ptx = read()?;
        let passes = ir::optimised::called_for(&ptx, settings);
        if !passes.is_empty() {
            let optimised = unit.pass_path(pass.sm, "optimised.ll");
            let optimiser = pass.job.back_end(&unit.pass_path(pass.sm, "ll")).without(|word| word == "-S");
            let optimiser = self.cc1(unit, &optimiser).args(["-emit-llvm"]).writing("-o", &optimised);
            self.run_back_end(unit, pass, &optimiser)?;
            let mut module = Module::read(&optimised)?;
            passes.iter().for_each(|pass| (pass.run)(&mut module));
            module.write(&optimised)?;
            let generator = pass.job.back_end(&optimised).with(words!["-disable-llvm-passes"]);
            self.runner.run(&self.cc1(unit, &generator).writing("-o", raw))?;
            ptx = read()?;
        }
        Ok(ir::rewrite_ptx(&ptx, settings))
    }

    /// A back end that reads IR cannot point at the source. So its errors are got again from a whole pass.
    fn run_back_end(&self, unit: &Unit, pass: &Pass, tool: &Tool) -> Result<()> {
        let mut output = self.runner.capture(&tool.clone().args(pass.tuning.get().into_iter().flatten()))?;
        if !output.status.success() {
            let whole = self.cc1(unit, &pass.job.clone().with(words!["-w", "-o", "/dev/null"]));
            output = Some(self.runner.capture(&self.reading_copies(unit, pass, &whole)?)?)
                .filter(|it| !it.status.success())
                .unwrap_or(output);
        }
        self.runner.report(tool, output).map(drop)
    }
}
