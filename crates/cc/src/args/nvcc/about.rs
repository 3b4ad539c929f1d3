//! What the driver says of itself, in the forms that build systems read from nvcc.

use super::options::{Effect, OPTIONS, Takes};
use crate::args::{Goal, Invocation};
use crate::toolchain::Settings;

/// The text that an invocation asks for, if it asks for no files.
pub fn answer(invocation: &Invocation, settings: &Settings) -> Option<String> {
    let list =
        |line: fn(String) -> String| settings.possible_archs.iter().map(|sm| line(sm.to_string())).collect();
    Some(match invocation.goal() {
        Goal::Help => help(),
        Goal::Version => version(&settings.cuda),
        Goal::ListArchs if invocation.asks_for(Goal::ListCodes) => {
            list(|sm| format!("arch=compute_{sm},code=sm_{sm}\n"))
        }
        Goal::ListArchs => list(|sm| format!("compute_{sm}\n")),
        Goal::ListCodes => list(|sm| format!("sm_{sm}\n")),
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
            Takes::One | Takes::Another => " VALUE",
            Takes::List | Takes::Definitions | Takes::Words => " VALUE,...",
        };
        let fate = match spec.effect {
            Effect::Harmless(reason) => format!("  [harmless: {reason}]"),
            Effect::Warned(reason) => format!("  [no effect: {reason}]"),
            Effect::Refused(reason) => format!("  [refused: {reason}]"),
            _ => String::new(),
        };
        text += &format!("--{}{value} (-{}){fate}\n", spec.long, spec.short);
    }
    text
}
