//! `-E` and `-M`, over every pass.

use std::env;
use std::os::unix::ffi::OsStrExt;

use super::unit::Unit;
use super::{Action, Build, Plan, write};
use crate::args::nvcc::FLAG_VARIABLES;
use crate::args::{Goal, Kind};
use crate::error::Result;
use crate::exec::Tool;
use crate::toolchain::VOLATILE_HEADER;
use crate::words;

impl Plan<'_> {
    pub(super) fn preprocess(&mut self) -> Result<()> {
        let build = self.build;
        let is_wanted = build.invocation.goal() == Goal::Preprocess;
        for unit in build.units.iter().filter(|unit| !unit.passes.is_empty()) {
            // Results go to one stream, in order.
            let mut done = Vec::from_iter(self.everything());
            for pass in &unit.passes {
                let tool = match is_wanted {
                    true => build.cc1(unit, &pass.job).writing("-o", unit.pass_path(pass.sm, "ii")),
                    false => build.cc1(
                        unit,
                        &pass.job.clone().without(|word| word == "-E").with(words!["-Eonly", "-w"]),
                    ),
                };
                let run = |tool: &Tool| build.runner.run(&build.reading_copies(unit, pass, tool)?).map(drop);
                done.push(self.add([], Action::Tend(tool, Box::new(run))));
            }
            self.write_rule(done.clone(), unit);
            if is_wanted {
                self.task(done, "Join the passes", move || {
                    write(build.invocation.output.as_deref(), &build.joined(unit)?)
                });
            }
        }
        Ok(())
    }
}

impl Build<'_> {
    /// nvcc prints a device pass, and clang the host's. The others follow here, switched off, so
    /// that a compiler cache notices a change that only they see.
    fn joined(&self, unit: &Unit) -> Result<Vec<u8>> {
        let shown = match self.invocation.is_nvcc() {
            true => unit.device(self.policy.targets.first()),
            false => unit.host(),
        };
        let shown = shown.unwrap_or(&unit.passes[0]);
        let mut text = fs_err::read(unit.pass_path(shown.sm, "ii"))?;
        if self.invocation.has_flag(&["-dM"]) {
            return Ok(text);
        }
        for pass in unit.passes.iter().filter(|pass| pass.sm != shown.sm) {
            text.extend(
                [b"#if 0\n", &fs_err::read(unit.pass_path(pass.sm, "ii"))?[..], b"#endif\n"].concat(),
            );
        }
        // So does what neither the source nor the command line shows.
        let variables = FLAG_VARIABLES.iter().filter(|_| self.invocation.is_nvcc());
        let values: Vec<_> =
            variables.filter_map(|name| Some(word![name, "=", env::var_os(name)?])).collect();
        if unit.file.kind == Kind::Cuda || !values.is_empty() {
            let values = values.iter().map(|value| format!(" {value:?}")).collect::<String>();
            text.extend(format!("#pragma cuclang \"{}\"{values}\n", self.toolchain.settings.key).bytes());
        }
        if self.invocation.is_nvcc() && !self.invocation.has_flag(&["-P"]) {
            let header = words::quoted(self.toolchain.root.join(VOLATILE_HEADER).as_os_str());
            text.extend(word!["# 1 ", header, "\n"].as_bytes());
        }
        Ok(text)
    }
}
