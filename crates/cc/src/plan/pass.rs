//! The steps of one pass: the front end, which stops at IR, and the back end, which goes on from
//! the IR that the driver has rewritten.

use std::path::Path;

use super::unit::{Pass, Unit};
use super::{Action, Build, Id, Plan};
use crate::error::Result;
use crate::exec::Tool;
use crate::ir::{self, Module};

impl<'a> Plan<'a> {
    /// A pass that makes no device code, and so runs as clang planned it.
    pub(super) fn whole_pass(&mut self, unit: &Unit, pass: &Pass) -> Id {
        let tool = self.build.cc1(unit, &pass.job);
        let first = match &pass.output {
            Some(output) => self.run([], tool.writing("-o", output)),
            None => self.run([], tool),
        };
        self.sequel(first, pass)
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
        let mut job = pass.job.front_end();
        if pass.sm.is_none() {
            job = job.with(self.visibility_marker(pass).unwrap_or_default());
            if unit.passes.len() > 1 {
                // With any file as the device code, clang writes the code that registers it.
                job = job.with(words!["-fcuda-include-gpubinary", "/dev/null"]);
            }
        }
        self.cc1(unit, &job).writing("-o", unit.pass_path(pass.sm, "ll"))
    }

    pub(super) fn final_ptx(&self, unit: &Unit, pass: &Pass, raw: &Path) -> Result<String> {
        let settings = &self.toolchain.settings;
        let read = || fs_err::read(raw).map(|bytes| String::from_utf8_lossy(&bytes).into_owned());
        let mut ptx = read()?;
        // Only the optimised IR can be fixed, which costs another run of clang, so that waits for a sign.
        if settings.has_fix("shift-sign") && ir::may_have_lost_a_sign(&ptx) {
            let optimised = unit.pass_path(pass.sm, "optimised.ll");
            let optimiser = pass.job.back_end(&unit.pass_path(pass.sm, "ll")).without(|word| word == "-S");
            self.runner.run(&self.cc1(unit, &optimiser).args(["-emit-llvm"]).writing("-o", &optimised))?;
            let mut module = Module::read(&optimised)?;
            ir::allow_signs_to_change(&mut module);
            module.write(&optimised)?;
            let generator = pass.job.back_end(&optimised).with(words!["-disable-llvm-passes"]);
            self.runner.run(&self.cc1(unit, &generator).writing("-o", raw))?;
            ptx = read()?;
        }
        Ok(ir::rewrite_ptx(&ptx, settings))
    }

    /// A back end that reads IR cannot point at the source. So its errors are got again from a whole pass.
    fn run_back_end(&self, unit: &Unit, pass: &Pass, tool: &Tool) -> Result<()> {
        let mut output = self.runner.capture(tool)?;
        if !output.status.success() {
            let whole = self.cc1(unit, &pass.job.clone().with(words!["-w", "-o", "/dev/null"]));
            output = Some(self.runner.capture(&whole)?).filter(|it| !it.status.success()).unwrap_or(output);
        }
        self.runner.report(tool, output).map(drop)
    }
}
