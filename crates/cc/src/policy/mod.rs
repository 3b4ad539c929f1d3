//! Decides what each pass, and each tool after it, is given.

mod host_options;
pub mod link;

use std::collections::BTreeSet;
use std::ffi::{OsStr, OsString};

use crate::args::{File, Invocation, Kind, Scope, Side, Targets};
use crate::sm::Sm;
use crate::toolchain::Settings;
use crate::words::{Text, Words};

/// Flags written for GCC are allowed what it allows.
pub const LENIENCE: [&str; 2] = ["-Wno-unknown-warning-option", "-Wno-ignored-optimization-argument"];
/// So is code written for it and for nvcc.
const DIALECT: &[&str] = &[
    "-Wno-c++11-narrowing",
    "-Wno-invalid-constexpr",
    "-Wno-register",
    "-Wno-enum-constexpr-conversion",
    "-Wno-missing-template-arg-list-after-template-kw",
    "-Wno-reserved-user-defined-literal",
];
const ARCH_LIST: &str = "__CUDA_ARCH_LIST__";
const PER_THREAD_STREAM: &str = "CUDA_API_PER_THREAD_DEFAULT_STREAM";

pub struct Policy<'a> {
    pub invocation: &'a Invocation,
    pub settings: &'a Settings,
    pub targets: Targets,
}

/// An option for clang, and the one side that gets it if not both do.
pub type Sided = (Option<Side>, Words);

impl Policy<'_> {
    /// Every option for the passes over a source, in order.
    pub fn options(&self, source: &File) -> Vec<Sided> {
        let is_cuda = source.kind == Kind::Cuda;
        let mut options = vec![(None, words!["-Qunused-arguments"])];
        let takes_dialect =
            self.settings.has_fix("lenient-flags") && (is_cuda || self.invocation.is_for_nvcc);
        if takes_dialect || self.invocation.is_for_nvcc {
            options.push((
                None,
                LENIENCE.iter().chain(DIALECT.iter().filter(|_| takes_dialect)).map(OsString::from).collect(),
            ));
        }
        options.push((None, self.macros(source)));
        if is_cuda {
            // nvcc optimises kernels whatever it is told of the host.
            options.push((Some(Side::Device), words!["-O3"]));
            options
                .push((Some(Side::Device), self.settings.device_flags.iter().map(OsString::from).collect()));
        }
        for (scope, words) in self.invocation.options().filter(|(_, words)| suits(&words[0], source.kind)) {
            let side = match scope {
                Scope::Both if !host_options::is_never_for_device(&words[0], self.invocation.only) => None,
                Scope::HostCompiler if host_options::is_for_device_too(&words[0]) => None,
                Scope::Both | Scope::HostCompiler | Scope::Host => Some(Side::Host),
                Scope::Device if is_cuda => Some(Side::Device),
                _ => continue,
            };
            options.push((side, words.to_vec()));
            options.extend(host_options::macro_of(&words[0]).map(|flag| (Some(Side::Device), words![flag])));
        }
        if is_cuda {
            options.extend(self.overrides());
        }
        options
    }

    /// What nvcc defines and clang does not.
    fn macros(&self, source: &File) -> Words {
        let mut macros = Words::new();
        if !self.defines(ARCH_LIST) {
            // By this, host code such as CUB's and llama.cpp's picks a kernel that was compiled.
            let numbers: BTreeSet<_> = self.targets.images.keys().map(|sm| sm.number * 10).collect();
            let list = numbers.iter().map(u32::to_string).collect::<Vec<_>>().join(",");
            macros.extend(words![format!("-U{ARCH_LIST}"), format!("-D{ARCH_LIST}={list}")]);
        }
        if source.kind != Kind::Cuda {
            // The forced header has these for CUDA sources.
            let parts = ["MAJOR", "MINOR", "BUILD"].iter().zip(self.settings.cuda.split('.'));
            macros.extend(parts.map(|(part, number)| format!("-D__CUDACC_VER_{part}__={number}").into()));
        } else if self.invocation.relocatable {
            macros.push("-D__CUDACC_RDC__".into());
        }
        // CMake knows nvcc by this macro. Other CUDA sources get it file by file. C does not
        // get it, or sccache would take the driver for NVIDIA's and replay its steps.
        let is_cmakes = self.invocation.is_nvcc() && source.path.ends_with("CMakeCUDACompilerId.cu");
        if is_cmakes || (source.kind == Kind::Host && self.defines_nvcc()) {
            macros.push("-D__NVCC__".into());
        }
        macros
    }

    pub fn defines_nvcc(&self) -> bool {
        self.invocation.is_nvcc()
            && self.settings.has_fix("nvcc-macro")
            && self.verdict_on("__NVCC__").is_none()
    }

    /// These follow the user's options.
    fn overrides(&self) -> Vec<Sided> {
        // To nvcc, and so to CUB and most kernels, `#pragma unroll` is only a hint.
        let mut options = vec![(None, words!["-Wno-unknown-cuda-version", "-Wno-pass-failed"])];
        // nvcc keeps its own pragmas from the host compiler, and so from `-Wall`.
        options.extend(self.invocation.is_for_nvcc.then(|| (None, words!["-Wno-unknown-pragmas"])));
        // Clang ignores its own option, and with the macro alone launches kernels on the legacy stream.
        if self.defines(PER_THREAD_STREAM) || self.invocation.has_flag(&["-fgpu-default-stream=per-thread"]) {
            options.push((None, words![format!("-U{PER_THREAD_STREAM}"), format!("-D{PER_THREAD_STREAM}")]));
            options.push((None, words!["-Xclang", "-fgpu-default-stream=per-thread"]));
        }
        if self.invocation.relocatable {
            // nvlink cannot look inside bitcode.
            options.push((None, words!["-fgpu-rdc", "-fno-lto"]));
        }
        options
    }

    fn defines(&self, name: &str) -> bool {
        self.verdict_on(name) == Some(true)
    }

    /// Whether the last `-D` or `-U` of this macro defines it.
    fn verdict_on(&self, name: &str) -> Option<bool> {
        let verdict = |(_, words): (Scope, &[OsString])| {
            let option = words.join(OsStr::new(""));
            let definition = option.after("-D").or(option.after("-U"))?;
            (definition.pieces(b'=').next()? == name).then(|| option.begins("-D"))
        };
        self.invocation.options().rev().find_map(verdict)
    }

    /// What only the pass for one architecture gets.
    pub fn arch_macros(&self, sm: Sm) -> Words {
        let mut macros = Words::new();
        if sm.suffix == Some('a') {
            macros.push(format!("-D__CUDA_ARCH_FEAT_SM{}_ALL", sm.number).into());
        }
        if self.settings.has_fix("arch-macros") {
            let kinds: &[&str] = match sm.suffix {
                Some('a') => &["", "FAMILY_"],
                Some(_) => &["FAMILY_"],
                None => &[],
            };
            macros.extend(
                kinds.iter().map(|kind| format!("-D__CUDA_ARCH_{kind}SPECIFIC__={}0", sm.number).into()),
            );
        }
        macros
    }

    /// `debug_info` is the kind that the device pass was asked for.
    pub fn ptxas_flags(&self, debug_info: Option<&OsStr>) -> Words {
        let mut flags = match debug_info {
            None => Words::new(),
            Some(kind) if kind.begins("line-") => words!["-lineinfo"],
            Some(_) => words!["-g", "--dont-merge-basicblocks", "--return-at-end"],
        };
        flags.extend(self.invocation.relocatable.then(|| "-c".into()));
        flags.extend(self.invocation.flags(&[Scope::Ptxas]).map(OsString::from));
        flags
    }

    pub fn has_static_template_stubs(&self) -> bool {
        let asked = self.invocation.symbols.static_template_stubs;
        asked.unwrap_or(self.settings.keeps_kernels_private) && !self.invocation.relocatable
    }

    pub fn hides_kernels(&self) -> bool {
        self.invocation.symbols.hidden.unwrap_or(self.settings.keeps_kernels_private)
    }
}

/// One command line may compile CUDA, C++ and C.
fn suits(option: &OsStr, kind: Kind) -> bool {
    (kind == Kind::Cuda || !option.begins("-D__CUDACC_")) && (kind != Kind::C || !option.begins("-std=c++"))
}
