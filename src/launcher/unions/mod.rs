//! Keeps unions whole when device code passes or returns them by value.
//!
//! Clang describes a union to LLVM as one of its members, and LLVM does not copy that member's
//! padding, where another member may keep data. No flag changes this. So a device compile runs in
//! two steps, and in between the types that would lose bytes are replaced by plain words.

mod layout;
mod rewrite;

use std::ffi::OsString;
use std::io::{self, Write};
use std::process::{Command, ExitCode, Stdio};

use super::child::{exit_code, tied_to_parent};

/// With these, clang's driver starts each of its compiles through the launcher.
pub const DRIVER_FLAGS: [&str; 2] = ["-no-canonical-prefixes", "-fno-integrated-cc1"];
const CODE_ACTIONS: [&str; 3] = ["-S", "-emit-llvm", "-emit-llvm-bc"];
/// Options with a value, whose work is done once the first step has run.
const FIRST_STEP_ONLY: [&str; 4] =
    ["-dependency-file", "-mlink-bitcode-file", "-mlink-builtin-bitcode", "-serialize-diagnostic-file"];

/// Whether this `-cc1` command line turns source into device code.
pub fn applies_to(words: &[OsString]) -> bool {
    let has = |option: &str| words.iter().any(|word| word == option);
    has("-fcuda-is-device")
        && CODE_ACTIONS.into_iter().any(has)
        && matches!(words, [.., option, _, _] if option == "-x")
}

pub fn compile(clang: impl Fn() -> Command, words: &[OsString]) -> io::Result<ExitCode> {
    let mut first = clang();
    first.args(words.iter().filter(|word| !CODE_ACTIONS.iter().any(|action| word == action)));
    first.args(["-emit-llvm", "-disable-llvm-passes", "-o", "-"]);
    let ir = tied_to_parent(&mut first).stdin(Stdio::inherit()).stderr(Stdio::inherit()).output()?;
    if !ir.status.success() {
        return Ok(exit_code(ir.status));
    }
    let module = String::from_utf8_lossy(&ir.stdout);
    let mended = rewrite::whole_unions(&module)?;

    let mut second = clang();
    // With line information, comments would be most of the PTX, and would name the toolchain's folder.
    second.args(second_step(words)).args(["-fno-verbose-asm", "-x", "ir", "-"]);
    let mut child = tied_to_parent(&mut second).stdin(Stdio::piped()).spawn()?;
    // If it stops reading, its own message and status say why.
    let _ = child.stdin.take().map(|mut stdin| stdin.write_all(mended.as_bytes()));
    Ok(exit_code(child.wait()?))
}

fn second_step(words: &[OsString]) -> Vec<OsString> {
    let mut kept = Vec::new();
    // Clang tells the back end to fuse multiplications and additions only when it reads source.
    let mut fuses = true;
    let [options @ .., _x, _language, _source] = words else { return kept };
    let mut options = options.iter();
    while let Some(word) = options.next() {
        let text = word.to_string_lossy();
        if let Some(mode) = text.strip_prefix("-ffp-contract=") {
            fuses = mode == "fast";
        }
        if FIRST_STEP_ONLY.contains(&&*text) {
            options.next();
        } else if text != "-discard-value-names" && !text.starts_with("-ftime-trace") {
            kept.push(word.clone());
        }
    }
    if fuses && !words.iter().any(|word| word.to_string_lossy().starts_with("-nvptx-fma-level")) {
        kept.extend(["-mllvm".into(), "-nvptx-fma-level=2".into()]);
    }
    kept
}
