//! Which PTX and machine code `-arch`, `-code` and `-gencode` ask for.

use std::collections::{BTreeMap, BTreeSet};
use std::io::{Error, Result};
use std::path::Path;
use std::process::Command;

use super::super::sm::Sm;
use super::super::{DEVICE_QUERY, Settings};
use super::options::{Phase, Setting};
use super::request::Request;

/// What is made from the PTX of each virtual architecture.
#[derive(Default)]
pub struct Targets(pub BTreeMap<Sm, Images>);

#[derive(Default)]
pub struct Images {
    pub ptx: bool,
    pub machine_code: BTreeSet<Sm>,
}

impl Targets {
    /// Empty if the request names no architecture.
    pub fn named(request: &Request, root: &Path, settings: &Settings) -> Result<Self> {
        let mut targets = Self::default();
        for gencode in request.all(Setting::Gencode) {
            targets.add_gencode(gencode)?;
        }
        match (request.last(Setting::Arch), request.all(Setting::Code)) {
            (None, []) => {}
            (None, _) => return Err(Error::other("-code needs -arch")),
            (Some(which @ ("all" | "all-major")), _) => {
                let is_major = |sm: &&Sm| sm.number.is_multiple_of(10);
                let oldest = settings.possible_archs.first();
                for sm in &settings.possible_archs {
                    if which == "all" || is_major(&sm) || Some(sm) == oldest {
                        targets.at(*sm).machine_code.insert(*sm);
                    }
                }
                if let Some(newest) = settings.possible_archs.iter().rfind(is_major) {
                    targets.at(*newest).ptx = true;
                }
            }
            (Some("native"), _) => {
                for sm in native(root) {
                    targets.at(sm).machine_code.insert(sm);
                }
            }
            (Some(arch), []) => {
                let sm = Sm::parse(arch)?;
                targets.at(sm).ptx = true;
                targets.at(sm).machine_code.extend((!arch.starts_with("compute_")).then_some(sm));
                // Code for `90a` runs on no later GPU, so nvcc adds plain PTX that does.
                if !matches!(request.phase(), Phase::Ptx | Phase::Cubin) {
                    targets.at(sm.plain()).ptx = true;
                }
            }
            (Some(arch), codes) => codes.iter().try_for_each(|code| targets.add(arch, code))?,
        }
        Ok(targets)
    }

    /// The manifest's architectures stand in when the request names none.
    pub fn of(request: &Request, root: &Path, settings: &Settings) -> Result<Self> {
        let mut targets = Self::named(request, root, settings)?;
        if targets.0.is_empty() {
            let count = if matches!(request.phase(), Phase::Ptx | Phase::Cubin) { 1 } else { usize::MAX };
            for &sm in settings.archs.iter().take(count) {
                *targets.at(sm) = Images { ptx: true, machine_code: [sm].into() };
            }
        }
        Ok(targets)
    }

    /// `arch=compute_80,code=[sm_80,compute_80]`, where the list may also be bare or quoted.
    fn add_gencode(&mut self, text: &str) -> Result<()> {
        let bare = text.replace(['[', ']', '"', '\'', '\\', ' '], "");
        let parts = || bare.split(',');
        let arch = parts().find_map(|part| part.strip_prefix("arch=")).filter(|_| bare.contains("code="));
        let arch = arch.ok_or_else(|| {
            Error::other(format!("cannot read -gencode {text}; write it like arch=compute_90,code=sm_90"))
        })?;
        let mut codes = parts().filter(|part| !part.starts_with("arch="));
        codes.try_for_each(|code| self.add(arch, code.trim_start_matches("code=")))
    }

    /// Code for link-time optimisation becomes ordinary machine code.
    fn add(&mut self, arch: &str, code: &str) -> Result<()> {
        let (from, to) = (Sm::parse(arch)?, Sm::parse(&code.replace("lto_", "sm_"))?);
        match code.starts_with("compute_") {
            true if from == to => self.at(from).ptx = true,
            false if from.number <= to.number => drop(self.at(from).machine_code.insert(to)),
            _ => return Err(Error::other(format!("{code} cannot be made from {arch}"))),
        }
        Ok(())
    }

    fn at(&mut self, sm: Sm) -> &mut Images {
        self.0.entry(sm).or_default()
    }

    /// The GPUs to make machine code for, where PTX alone will not do.
    pub fn real(&self) -> BTreeSet<Sm> {
        let named: BTreeSet<_> = self.0.values().flat_map(|images| &images.machine_code).copied().collect();
        if named.is_empty() { self.0.keys().copied().collect() } else { named }
    }
}

fn native(root: &Path) -> Vec<Sm> {
    let answer =
        Command::new(root.join(DEVICE_QUERY)).output().map(|output| output.stdout).unwrap_or_default();
    let found: Vec<_> =
        String::from_utf8_lossy(&answer).split(',').flat_map(|sm| Sm::parse(sm.trim())).collect();
    if found.is_empty() {
        eprintln!("nvcc: warning: -arch=native found no GPU, so the manifest's architectures are used");
    }
    found
}
