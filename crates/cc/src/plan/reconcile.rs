//! Brings the IR of a unit's passes together: makes host and device agree, and applies the fixes.

use std::collections::BTreeMap;
use std::path::PathBuf;

use super::Build;
use super::unit::{Pass, Unit};
use crate::error::Result;
use crate::ir::{self, Disagreement, Module};
use crate::sm::Sm;
use crate::words::{Text, Words};

impl Build<'_> {
    pub(super) fn reconcile(&self, unit: &Unit) -> Result<()> {
        let mut agreed = self.compare(unit)?;
        if agreed.as_ref().is_err_and(|disagreement| disagreement.is_of_captures)
            && self.capture_alike(unit)?
        {
            agreed = self.compare(unit)?;
        }
        for (sm, mut module) in agreed.map_err(|it| error!("{}: {}", unit.file.path.display(), it.text))? {
            let job = &unit.device(sm).expect("it made the module").job;
            let is_fast = |option| job.joined(option).is_some_and(|precision| precision == "0");
            let flushes =
                job.joined("-fdenormal-fp-math-f32=").is_some_and(|mode| mode.begins("preserve-sign"));
            let device = ir::Device {
                has_exact_roots: !is_fast("-nvptx-prec-sqrtf32="),
                fast_division: is_fast("-nvptx-prec-divf32=").then_some(flushes),
            };
            ir::rewrite_device(&mut module, &device, &self.toolchain.settings);
            module.write(&unit.pass_path(Some(sm), "ll"))?;
        }
        Ok(())
    }

    /// Returns the device's modules, if they agree with the host's.
    fn compare(&self, unit: &Unit) -> Result<std::result::Result<Vec<(Sm, Module)>, Disagreement>> {
        let read = |sm| Ok((sm, Module::read(&unit.pass_path(Some(sm), "ll"))?));
        let mut devices =
            unit.passes.iter().filter_map(|pass| pass.sm).map(read).collect::<Result<Vec<_>>>()?;
        if unit.host().is_none() || devices.is_empty() || !self.toolchain.settings.has_fix("agreement") {
            return Ok(Ok(devices));
        }
        let host = Module::read(&unit.pass_path(None, "ll"))?;
        let registered = ir::registered(&host);
        devices.iter_mut().for_each(|(_, device)| ir::match_lambdas(&registered, device));
        Ok(ir::compare(&host, &devices).map(|()| devices))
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
        let mut copies: BTreeMap<&PathBuf, Vec<Vec<u8>>> = BTreeMap::new();
        let host = seen.last().expect("the host has a pass");
        for (place @ (file, line), hosts) in host {
            let instances = || seen.iter().filter_map(|captures| captures.get(place)).flatten();
            if instances().all(|names| hosts.contains(names)) {
                continue;
            }
            let mut names: Vec<_> =
                instances().flatten().map(|name| name.replace("__this", "this")).collect();
            names.sort();
            names.dedup();
            if !copies.contains_key(file) {
                copies
                    .insert(file, fs_err::read(file)?.split(|byte| *byte == b'\n').map(Vec::from).collect());
            }
            let text = copies.get_mut(file).and_then(|lines| lines.get_mut(line.checked_sub(1)?));
            if text.and_then(|text| list_captures(text, &names)).is_none() {
                return Ok(false);
            }
        }
        let mut options = Words::new();
        for (number, (file, lines)) in copies.iter().enumerate() {
            let copy = unit.path(&format!("captures{number}"));
            fs_err::write(&copy, lines.join(&b'\n'))?;
            options.extend(words!["-remap-file", word![file, ";", copy]]);
        }
        unit.passes
            .iter()
            .try_fold(true, |is_done, pass| Ok(is_done && self.parse_again(unit, pass, options.clone())?))
    }

    /// Its warnings have been shown, and its errors would be of a source that the user never wrote.
    fn parse_again(&self, unit: &Unit, pass: &Pass, options: Words) -> Result<bool> {
        let mut front_end = self.front_end(unit, pass);
        if options.iter().any(|option| option.begins("-debug-info-kind")) {
            // The files must be found by the names that the debug information has for them.
            front_end.arguments.retain(|word| {
                !word.begins("-fdebug-prefix-map=") && !word.begins("-fdebug-compilation-dir=")
            });
        }
        Ok(self.runner.capture(&front_end.args(["-w"]).args(options))?.status.success())
    }
}

/// Replaces the line's one `[=]`.
fn list_captures(line: &mut Vec<u8>, names: &[String]) -> Option<()> {
    let [place] = memchr::memmem::find_iter(line, b"[=]").collect::<Vec<_>>()[..] else { return None };
    line.splice(place + 1..place + 2, names.join(",").into_bytes());
    Some(())
}
