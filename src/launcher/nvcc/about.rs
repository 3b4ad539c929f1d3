//! What the front says of itself, in the forms that build systems read from nvcc.

use std::env;

use super::super::{Settings, words};
use super::Front;
use super::options::{Effect, OPTIONS, Phase, Takes};
use super::request::Request;

/// The text that a request asks for, if it asks for no files.
pub fn answer(request: &Request, settings: &Settings) -> Option<String> {
    let list =
        |line: fn(String) -> String| settings.possible_archs.iter().map(|sm| line(sm.to_string())).collect();
    Some(match request.phase() {
        Phase::Help => help(),
        Phase::Version => version(&settings.cuda),
        Phase::ListArchs if request.phases.contains(&Phase::ListCodes) => {
            list(|sm| format!("arch=compute_{sm},code=sm_{sm}\n"))
        }
        Phase::ListArchs => list(|sm| format!("compute_{sm}\n")),
        Phase::ListCodes => list(|sm| format!("sm_{sm}\n")),
        _ => return None,
    })
}

/// Build systems match the first and fourth lines, and take "clang version" to mean clang itself.
fn version(cuda: &str) -> String {
    let release = cuda.rsplit_once('.').map_or(cuda, |(release, _)| release);
    format!(
        "nvcc: NVIDIA (R) Cuda compiler driver, as imitated by cuclang\n\
         This program is not by NVIDIA. It takes the options of nvcc\n\
         and compiles with LLVM.\n\
         Cuda compilation tools, release {release}, V{cuda}\n\
         Build cuda_{release}.r{release}/cuclang\n"
    )
}

fn help() -> String {
    let mut text =
        "Usage: nvcc [options] FILE...\n\nTakes the options of NVIDIA's nvcc, and compiles with clang.\n\n"
            .to_owned();
    for spec in OPTIONS {
        let value = match spec.takes {
            Takes::Nothing => "",
            Takes::One => " VALUE",
            Takes::List | Takes::Words => " VALUE,...",
        };
        let fate = match spec.effect {
            Effect::Harmless => "  [harmless]".into(),
            Effect::Warned(reason) => format!("  [no effect: {reason}]"),
            Effect::Refused(reason) => format!("  [refused: {reason}]"),
            _ => String::new(),
        };
        text += &format!("--{}{value} (-{}){fate}\n", spec.long, spec.short);
    }
    text
}

impl Front<'_> {
    /// CMake finds the toolkit, the linker and the default architecture in these.
    pub fn print_variables(&self) {
        let root = self.root.display();
        let archs = self.targets.0.keys().map(|sm| format!("-arch compute_{sm}"));
        eprintln!("#$ TOP={root}\n#$ NVVMIR_LIBRARY_DIR={root}/nvvm/libdevice");
        eprintln!("#$ PATH={}", env::var_os("PATH").unwrap_or_default().display());
        eprintln!("#$ INCLUDES={}", words::join([format!("-I{root}/include")]));
        eprintln!("#$ LIBRARIES={}", words::join(self.library_flags()));
        eprintln!("#$ ARCHS={}", words::join([archs.collect::<Vec<_>>().join(" ")]));
    }
}
