//! Compiles one file as nvcc does: a pass for each virtual architecture, ptxas for each real one,
//! and a host pass that embeds the results.

use std::ffi::OsStr;
use std::path::{Path, PathBuf};

use super::unit::{Pass, Unit};
use super::{Build, Id, Plan, write};
use crate::args::{Goal, Kind, Scope};
use crate::error::Result;
use crate::exec::Tool;
use crate::ir::{self, Module};
use crate::sm::Sm;
use crate::toolchain::{REAL_FATBINARY, loader};
use crate::words::Words;

impl<'a> Plan<'a> {
    /// Returns the file that a link is to take from it, if any.
    pub(super) fn compile(&mut self, unit: &'a Unit) -> Result<Option<PathBuf>> {
        let build = self.build;
        let goal = build.invocation.goal();
        let named = |extension| build.output(word![unit.file.stem(), extension]);
        match unit.file.kind {
            Kind::DeviceBinary if build.links() => return Ok(Some(unit.file.path.clone())),
            Kind::Ptx if build.links() => {
                self.fatbin(unit, &[], &unit.path("fatbin"))?;
                return Ok(Some(unit.path("fatbin")));
            }
            Kind::Ptx if matches!(goal, Goal::Cubin | Goal::Fatbin) => {}
            Kind::Ptx | Kind::DeviceBinary => {
                fail!(
                    "{} holds only device code; use it with -cubin, -fatbin or -dlink",
                    unit.file.path.display()
                )
            }
            // nvcc passes over a file that has nothing of what is asked for.
            _ if unit.passes.is_empty() => return Ok(None),
            _ => {}
        }
        if goal == Goal::Analysis || (unit.file.kind != Kind::Cuda && unit.file.is_source()) {
            let done: Vec<_> = unit.passes.iter().map(|pass| self.whole_pass(unit, pass)).collect();
            self.write_rule(done, unit);
            return Ok(Some(build.host_output(unit)));
        }
        let ready = self.front_ends(unit);
        match goal {
            Goal::Ptx | Goal::Cubin if !build.links() => {
                for (from, to, output) in build.device_outputs(unit)? {
                    if goal == Goal::Ptx || (build.emits_llvm() && build.invocation.only.is_some()) {
                        self.ptx(unit, from, &ready, &output);
                    } else {
                        let (made, ptx) = self.kept_ptx(unit, from, &ready);
                        self.run(made, build.ptxas(unit, from, &format!("sm_{to}"), &ptx, &output));
                    }
                }
            }
            Goal::Fatbin if !build.links() => drop(self.fatbin(unit, &ready, &named(".fatbin"))?),
            _ => self.object(unit, &ready)?,
        }
        Ok(Some(build.host_output(unit)))
    }

    /// Returns the steps after which every pass has its final IR, and the dependency file is written.
    fn front_ends(&mut self, unit: &'a Unit) -> Vec<Id> {
        let build = self.build;
        let mut parsed = Vec::new();
        // The host's tends to take longest.
        for pass in unit.passes.iter().rev() {
            parsed.push(self.front_end(unit, pass));
        }
        let reconciled =
            self.task(parsed, "Compare the passes, and rewrite the device's IR", || build.reconcile(unit));
        // That may have parsed again.
        self.write_rule(vec![reconciled], unit).into_iter().chain([reconciled]).collect()
    }

    fn object(&mut self, unit: &'a Unit, ready: &[Id]) -> Result<()> {
        let build = self.build;
        let host = unit.host().expect("an object has a host pass");
        let (path, fatbin) = (unit.pass_path(None, "ll"), unit.path("fatbin"));
        let has_device_code = unit.passes.len() > 1;
        let packed = if has_device_code { vec![self.fatbin(unit, ready, &fatbin)?] } else { ready.to_vec() };
        let rewrite = move || {
            let mut module = Module::read(&path)?;
            let image = has_device_code.then(|| fs_err::read(fatbin)).transpose()?;
            let context = ir::Host {
                fatbin: image.as_deref(),
                identity: unit.identity,
                static_template_stubs: build.policy.has_static_template_stubs(),
                has_visibility_marker: build.visibility_marker(host).is_some(),
            };
            ir::rewrite_host(&mut module, &context, &build.toolchain.settings)?;
            module.write(&path)
        };
        let embedded =
            self.task(packed, "Rewrite the IR of the host pass, and embed the device code", rewrite);
        self.back_end(vec![embedded], unit, host, host.output.as_ref().expect("clang was given one"));
        Ok(())
    }

    fn ptx(&mut self, unit: &'a Unit, from: Sm, ready: &[Id], output: &Path) -> Id {
        let pass = unit.device(from).expect("each virtual architecture has a pass");
        let build = self.build;
        if build.emits_llvm() && build.invocation.only.is_some() {
            return self.back_end(ready.to_vec(), unit, pass, output);
        }
        let (raw, output) = (unit.pass_path(pass.sm, "s"), output.to_owned());
        let written = self.back_end(ready.to_vec(), unit, pass, &raw);
        self.task([written], "Rewrite the PTX", move || {
            write(Some(&output), build.final_ptx(unit, pass, &raw)?.as_bytes())
        })
    }

    fn kept_ptx(&mut self, unit: &'a Unit, from: Sm, ready: &[Id]) -> (Option<Id>, PathBuf) {
        if unit.file.kind == Kind::Ptx {
            return (None, unit.file.path.clone());
        }
        let is_alone = self.build.policy.targets.images.len() == 1;
        let ptx = if is_alone { unit.path("ptx") } else { unit.pass_path(Some(from), "ptx") };
        (Some(self.ptx(unit, from, ready, &ptx)), ptx)
    }

    fn fatbin(&mut self, unit: &'a Unit, ready: &[Id], output: &Path) -> Result<Id> {
        let build = self.build;
        let (mut assembled, mut images) = (Vec::new(), Words::new());
        // The newest architectures take longest.
        for (&from, wanted) in build.policy.targets.images.iter().rev() {
            let (made, ptx) = self.kept_ptx(unit, from, ready);
            let cubin = |to| unit.path(&format!("compute_{from}.sm_{to}.cubin"));
            if wanted.machine_code.is_empty() {
                // Only a check, without which a fault would show when the GPU's driver loads the PTX.
                assembled.push(
                    self.run(made, build.ptxas(unit, from, &format!("compute_{from}"), &ptx, &cubin(from))),
                );
            }
            images.extend(wanted.ptx.then(|| image("ptx", from, &ptx)));
            for &to in wanted.machine_code.iter().rev() {
                assembled
                    .push(self.run(made, build.ptxas(unit, from, &format!("sm_{to}"), &ptx, &cubin(to))));
                images.push(image("elf", to, &cubin(to)));
            }
        }
        // The GPU's driver compiles embedded PTX with these.
        let flags = build.ptxas_flags(unit.passes.first()).join(OsStr::new(" "));
        let fatbinary = build.fatbinary().writing("--create", output).args([word!["--cmdline=", flags, " "]]);
        let fatbinary = fatbinary.args(build.invocation.relocatable.then_some("--device-c"));
        Ok(self.run(assembled, fatbinary.args(images.iter().rev())))
    }
}

impl Build<'_> {
    /// Each file of PTX or machine code to make, with its virtual and its real architecture.
    fn device_outputs(&self, unit: &Unit) -> Result<Vec<(Sm, Sm, PathBuf)>> {
        let is_ptx = self.invocation.goal() == Goal::Ptx;
        let pairs = match is_ptx {
            true => self.policy.targets.images.keys().map(|&sm| (sm, sm)).collect(),
            false => self.policy.targets.machine_code(),
        };
        let as_clang = self.invocation.only.is_some();
        if pairs.is_empty() || (pairs.len() > 1 && (!as_clang || self.invocation.output.is_some())) {
            let (option, kind) = if is_ptx { ("PTX", "virtual") } else { ("cubin", "real") };
            fail!("one {option} file needs exactly one {kind} architecture");
        }
        let name = |sm: Sm| match (as_clang, is_ptx, self.emits_llvm()) {
            (false, true, _) => ".ptx".into(),
            (false, false, _) => ".cubin".into(),
            (true, _, llvm) => {
                let extension = [["o", "bc"], ["s", "ll"]][usize::from(is_ptx)][usize::from(llvm)];
                format!("-cuda-nvptx64-nvidia-cuda-sm_{sm}.{extension}")
            }
        };
        Ok(pairs
            .into_iter()
            .map(|(from, to)| (from, to, self.output(word![unit.file.stem(), name(to)])))
            .collect())
    }

    fn ptxas(&self, unit: &Unit, from: Sm, arch: &str, ptx: &Path, output: &Path) -> Tool {
        let ptxas = self.invocation.programs.ptxas.clone().map_or_else(|| self.nvidias("ptxas"), Tool::new);
        let flags = self.ptxas_flags(unit.device(from));
        ptxas.args(["-m64", &format!("-arch={arch}")]).args(flags).args([ptx]).writing("-o", output)
    }

    fn ptxas_flags(&self, pass: Option<&Pass>) -> Words {
        self.policy.ptxas_flags(pass.and_then(|pass| pass.job.joined("-debug-info-kind=")))
    }

    pub(super) fn fatbinary(&self) -> Tool {
        let root = &self.toolchain.root;
        // The adapter that stands before it is for other callers.
        let real = Some(root.join(REAL_FATBINARY))
            .filter(|real| real.exists() && self.invocation.programs.toolkit.is_none());
        let fatbinary = real.map_or_else(
            || self.nvidias("fatbinary"),
            |real| loader::tool(root, &real, "fatbinary".as_ref()),
        );
        fatbinary.args(["-64"]).args(self.invocation.flags(&[Scope::Fatbinary]))
    }

    /// A program of the toolkit.
    pub(super) fn nvidias(&self, name: &str) -> Tool {
        let toolkit = self.invocation.programs.toolkit.as_ref().unwrap_or(&self.toolchain.root);
        let mut tool = Tool::new(toolkit.join("bin").join(name));
        tool.options_file = Some("--options-file=");
        tool
    }
}

/// The quotes are for a path with a comma.
pub fn image(kind: &str, sm: Sm, file: &Path) -> std::ffi::OsString {
    word![format!("--image3=kind={kind},sm={sm},file="), "\"", file, "\""]
}
