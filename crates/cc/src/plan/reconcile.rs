//! Brings the IR of a unit's passes together: makes host and device agree, and applies the fixes.

use std::collections::BTreeSet;

use super::Build;
use super::unit::{Pass, Unit};
use crate::error::Result;
use crate::ir::{self, Disagreement, Module, Registered};
use crate::sm::Sm;
use crate::words::{Text, Words};

struct Compared {
    devices: Vec<(Sm, Module)>,
    registered: Option<Vec<Registered>>,
    /// The device has left out a constant whose value the host needs.
    lacks_constant: bool,
    disagreement: Option<Disagreement>,
}

impl Build<'_> {
    pub(super) fn reconcile(&self, unit: &Unit) -> Result<()> {
        let parse_plainly = |pass, options| match self.parse_again(unit, pass, options)? {
            true => Ok(()),
            false => fail!("{} no longer compiles", unit.file.path.display()),
        };
        let mut compared = self.compare(unit)?;
        if compared.disagreement.is_some() && !compared.lacks_constant && self.distrust_headers(unit) {
            unit.passes.iter().try_for_each(|pass| parse_plainly(pass, Words::new()))?;
            compared = self.compare(unit)?;
        }
        if compared.lacks_constant {
            let mut devices = unit.passes.iter().filter(|pass| pass.sm.is_some());
            devices.try_for_each(|pass| parse_plainly(pass, words!["-fkeep-static-consts"]))?;
            compared = self.compare(unit)?;
        }
        if compared.disagreement.as_ref().is_some_and(|it| it.is_of_captures) && self.capture_alike(unit)? {
            compared = self.compare(unit)?;
        }
        if let Some(disagreement) = compared.disagreement {
            fail!("{}: {}", unit.file.path.display(), disagreement.text);
        }
        for (sm, mut module) in compared.devices {
            ir::match_statics(&mut module);
            let Pass { job, tuning, .. } = unit.device(sm).expect("it made the module");
            let is_fast = |option| job.joined(option).is_some_and(|precision| precision == "0");
            let flushes =
                job.joined("-fdenormal-fp-math-f32=").is_some_and(|mode| mode.begins("preserve-sign"));
            let invocation = self.invocation;
            let device = ir::Device {
                registered: compared.registered.as_deref(),
                is_whole_program: !invocation.relocatable
                    && !invocation.symbols.keeps_device_functions
                    && invocation.only.is_none(),
                has_exact_roots: !is_fast("-nvptx-prec-sqrtf32="),
                fast_division: is_fast("-nvptx-prec-divf32=").then_some(flushes),
            };
            ir::rewrite_device(&mut module, &device, &self.toolchain.settings);
            tuning.get_or_init(|| ir::tuning(&module, &self.toolchain.settings));
            module.write(&unit.pass_path(Some(sm), "ll"))?;
        }
        Ok(())
    }

    fn compare(&self, unit: &Unit) -> Result<Compared> {
        let read = |sm| Ok((sm, Module::read(&unit.pass_path(Some(sm), "ll"))?));
        let devices = unit.passes.iter().filter_map(|pass| pass.sm).map(read).collect::<Result<_>>()?;
        let mut compared = Compared { devices, registered: None, lacks_constant: false, disagreement: None };
        if unit.host().is_some() && !compared.devices.is_empty() {
            let mut host = Module::read(&unit.pass_path(None, "ll"))?;
            let registered = compared.registered.insert(ir::registered(&host));
            let constants = ir::host_constants::unset(&host, registered);
            if !constants.is_empty() && self.toolchain.settings.has_fix("host-constants") {
                compared
                    .devices
                    .iter_mut()
                    .for_each(|(_, device)| ir::host_constants::match_names(device, &constants));
                let (_, device) = &compared.devices[0];
                let names = device.globals();
                compared.lacks_constant =
                    constants.iter().any(|it| !names.contains_key(&*format!("@{}", it.device)));
                if !compared.lacks_constant {
                    ir::host_constants::copy_values(&mut host, device, &constants);
                    host.write(&unit.pass_path(None, "ll"))?;
                }
            }
            if self.toolchain.settings.has_fix("agreement") {
                compared.devices.iter_mut().for_each(|(_, device)| ir::match_lambdas(registered, device));
                compared.disagreement = ir::compare(&host, registered, &compared.devices).err();
            }
        }
        Ok(compared)
    }

    /// `[=]` captures a constant only in the passes that need its address. nvcc gives all passes
    /// the same captures, so the passes run again on a copy of the source that lists them.
    /// Returns whether that could be done.
    fn capture_alike(&self, unit: &Unit) -> Result<bool> {
        let mut seen = Vec::new();
        for pass in &unit.passes {
            if !self.parse_again(unit, pass, words!["-debug-info-kind=standalone", "-dwarf-version=4"])? {
                return Ok(false);
            }
            seen.push(ir::captures(&Module::read(&unit.pass_path(pass.sm, "ll"))?));
        }
        let host = seen.last().expect("the host has a pass");
        for (place @ (file, line), hosts) in host {
            let instances = || seen.iter().filter_map(|captures| captures.get(place)).flatten();
            if instances().all(|names| hosts.contains(names)) {
                continue;
            }
            let names: BTreeSet<_> =
                instances().flatten().map(|name| name.replace("__this", "this")).collect();
            let names = Vec::from_iter(names);
            let list = |pass: &Pass| {
                pass.copies.lock().expect("no holder panics").list_captures(file, *line, &names)
            };
            if unit.passes.iter().try_for_each(list).is_none() {
                return Ok(false);
            }
        }
        unit.passes
            .iter()
            .try_fold(true, |is_done, pass| Ok(is_done && self.parse_again(unit, pass, Words::new())?))
    }

    /// Its warnings have been shown, and its errors would be of a source that the user never wrote.
    fn parse_again(&self, unit: &Unit, pass: &Pass, options: Words) -> Result<bool> {
        let mut front_end = self.reading_copies(unit, pass, &self.front_end(unit, pass))?;
        if options.iter().any(|option| option.begins("-debug-info")) {
            // The files must be found by the names that the debug information has for them.
            front_end.arguments.retain(|word| {
                !word.begins("-fdebug-prefix-map=") && !word.begins("-fdebug-compilation-dir=")
            });
        }
        Ok(self.runner.capture(&front_end.args(["-w"]).args(options))?.status.success())
    }
}
