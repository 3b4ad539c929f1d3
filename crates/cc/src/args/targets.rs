//! Which PTX and machine code to make.

use std::collections::{BTreeMap, BTreeSet};
use std::process::Command;
use std::sync::OnceLock;

use super::{Goal, Invocation};
use crate::error::Result;
use crate::sm::Sm;
use crate::toolchain::{DEVICE_QUERY, Toolchain};

/// The architectures as the command line names them.
#[derive(Debug, Default, PartialEq)]
pub struct Gpus {
    pub arch: Option<String>,
    pub codes: Vec<String>,
    pub gencodes: Vec<String>,
    /// Clang's `--offload-arch` as `true` and `--no-offload-arch` as `false`, in order.
    pub offload: Vec<(bool, String)>,
    /// Likewise `--cuda-include-ptx` and its opposite.
    pub ptx: Vec<(bool, String)>,
}

/// What is made from the PTX of each virtual architecture.
#[derive(Default)]
pub struct Targets {
    pub images: BTreeMap<Sm, Images>,
    first: Option<Sm>,
}

#[derive(Default)]
pub struct Images {
    pub ptx: bool,
    pub machine_code: BTreeSet<Sm>,
}

impl Gpus {
    pub fn are_named(&self) -> bool {
        self.arch.is_some() || !self.gencodes.is_empty() || self.offload.iter().any(|(adds, _)| *adds)
    }
}

impl Targets {
    /// The manifest's architectures stand in when the command line names none.
    pub fn of(invocation: &Invocation, toolchain: &Toolchain) -> Result<Self> {
        let gpus = &invocation.gpus;
        let makes_one_file = matches!(invocation.goal(), Goal::Ptx | Goal::Cubin);
        let mut targets = Self::default();
        gpus.gencodes.iter().try_for_each(|gencode| targets.add_gencode(gencode))?;
        targets.add_arch(gpus, toolchain, makes_one_file)?;
        if !gpus.are_named() {
            let count = if makes_one_file { 1 } else { usize::MAX };
            toolchain.settings.archs.iter().take(count).for_each(|&sm| targets.add_both(sm));
        }
        for (adds, name) in &gpus.offload {
            match (adds, name.as_str()) {
                (true, "native") => native(toolchain).iter().for_each(|&sm| targets.add_both(sm)),
                (true, _) => targets.add_both(Sm::parse(name)?),
                (false, "all") => targets.images.clear(),
                (false, _) => drop(targets.images.remove(&Sm::parse(name)?)),
            }
        }
        for (includes, name) in &gpus.ptx {
            let named = (name != "all").then(|| Sm::parse(name)).transpose()?;
            let chosen = targets.images.iter_mut().filter(|(sm, _)| named.is_none_or(|named| named == **sm));
            chosen.for_each(|(_, images)| images.ptx = *includes);
        }
        if targets.images.is_empty() {
            fail!("--no-offload-arch leaves no architecture to build for");
        }
        Ok(targets)
    }

    fn add_arch(&mut self, gpus: &Gpus, toolchain: &Toolchain, makes_one_file: bool) -> Result<()> {
        let possible = &toolchain.settings.possible_archs;
        match (gpus.arch.as_deref(), &gpus.codes[..]) {
            (None, []) => {}
            (None, _) => fail!("-code needs -arch"),
            (Some(which @ ("all" | "all-major")), []) => {
                let is_major = |sm: &&Sm| sm.number.is_multiple_of(10);
                for sm in possible {
                    if which == "all" || is_major(&sm) || Some(sm) == possible.first() {
                        self.at(*sm).machine_code.insert(*sm);
                    }
                }
                possible.iter().rfind(is_major).into_iter().for_each(|newest| self.at(*newest).ptx = true);
            }
            (Some("native"), []) => {
                native(toolchain).iter().for_each(|&sm| self.at(sm).machine_code.extend([sm]))
            }
            (Some(arch), []) => {
                let sm = named(arch)?;
                // Code for `90a` runs on no later GPU, so nvcc adds plain PTX that does.
                if sm.suffix.is_some() && !makes_one_file {
                    self.at(sm.plain()).ptx = true;
                }
                self.at(sm).ptx |= !arch.starts_with("lto_");
                self.at(sm).machine_code.extend((!arch.starts_with("compute_")).then_some(sm));
            }
            (Some(arch), codes) => codes.iter().try_for_each(|code| self.add(arch, code))?,
        }
        Ok(())
    }

    /// `arch=compute_80,code=[sm_80,compute_80]`, where the list may also be bare or quoted.
    fn add_gencode(&mut self, text: &str) -> Result<()> {
        let bare = text.replace(['[', ']', '"', '\'', '\\', ' '], "");
        let parts = || bare.split(',');
        let arch = parts().find_map(|part| part.strip_prefix("arch=")).filter(|_| bare.contains("code="));
        let Some(arch) = arch else {
            fail!("cannot read -gencode {text}; write it like arch=compute_90,code=sm_90")
        };
        let mut codes = parts().filter(|part| !part.starts_with("arch="));
        codes.try_for_each(|code| self.add(arch, code.trim_start_matches("code=")))
    }

    fn add(&mut self, arch: &str, code: &str) -> Result<()> {
        if !arch.starts_with("compute_") {
            fail!("{code} must be made from a virtual architecture such as compute_90, not from {arch}");
        }
        let (from, to) = (named(arch)?, named(code)?);
        match code.starts_with("compute_") {
            true if from == to => self.at(from).ptx = true,
            false if from.can_become(to) => drop(self.at(from).machine_code.insert(to)),
            _ => fail!("{code} cannot be made from {arch}"),
        }
        Ok(())
    }

    fn add_both(&mut self, sm: Sm) {
        self.at(sm).ptx = true;
        self.at(sm).machine_code.insert(sm);
    }

    fn at(&mut self, sm: Sm) -> &mut Images {
        self.first.get_or_insert(sm);
        self.images.entry(sm).or_default()
    }

    /// The virtual architecture that was named first.
    pub fn first(&self) -> Sm {
        self.first.expect("there is always a target")
    }

    /// Each real architecture, after the virtual one that it is made from.
    pub fn machine_code(&self) -> Vec<(Sm, Sm)> {
        self.images
            .iter()
            .flat_map(|(&from, images)| images.machine_code.iter().map(move |&to| (from, to)))
            .collect()
    }

    /// The GPUs to make machine code for, where PTX alone will not do.
    pub fn real(&self) -> BTreeSet<Sm> {
        let named: BTreeSet<_> =
            self.images.values().flat_map(|images| &images.machine_code).copied().collect();
        if named.is_empty() { self.images.keys().copied().collect() } else { named }
    }
}

/// Code for link-time optimisation becomes ordinary machine code.
fn named(name: &str) -> Result<Sm> {
    if !name.contains('_') {
        fail!("`{name}` is not a GPU architecture; write it like sm_90");
    }
    Sm::parse(&name.replace("lto_", "sm_"))
}

fn native(toolchain: &Toolchain) -> &'static [Sm] {
    static FOUND: OnceLock<Vec<Sm>> = OnceLock::new();
    FOUND.get_or_init(|| {
        let answer = Command::new(toolchain.root.join(DEVICE_QUERY)).output();
        let answer = answer.map(|output| output.stdout).unwrap_or_default();
        let found: Vec<_> =
            String::from_utf8_lossy(&answer).split(',').flat_map(|sm| Sm::parse(sm.trim())).collect();
        if !found.is_empty() {
            return found;
        }
        eprintln!("cuclang: warning: `native` found no GPU, so the manifest's architectures are used");
        toolchain.settings.archs.clone()
    })
}
