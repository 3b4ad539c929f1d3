//! Passes over the optimised IR, for faults of code generation in forms that only the optimiser makes.
//!
//! They cost two more runs of clang, so each waits until the PTX shows a sign of its fault.

use super::Module;
use super::lexer::{lex, splice, tokens};
use crate::toolchain::Settings;

pub struct Pass {
    fix: &'static str,
    is_needed: fn(&str) -> bool,
    pub run: fn(&mut Module),
}

const PASSES: &[Pass] = &[
    Pass { fix: "shift-sign", is_needed: multiplies_by_sign_bit, run: allow_signs_to_change },
    Pass { fix: "negated-bool", is_needed: converts_a_one, run: select_minus_one },
];

pub fn called_for(ptx: &str, settings: &Settings) -> Vec<&'static Pass> {
    PASSES.iter().filter(|pass| settings.has_fix(pass.fix) && (pass.is_needed)(ptx)).collect()
}

fn multiplies_by_sign_bit(ptx: &str) -> bool {
    ptx.lines()
        .any(|line| line.contains(".wide.s") && (line.contains(", -2147483648") || line.contains(", -32768")))
}

/// Without this promise, a shift into the sign bit is not taken for a multiplication.
fn allow_signs_to_change(module: &mut Module) {
    module.edit_lines(" = shl ", |line| {
        let promise = tokens(line).find(|token| *token == "nsw")?;
        Some(splice(line, [(promise.span(), String::new())]))
    });
}

fn converts_a_one(ptx: &str) -> bool {
    let mut pairs = ptx.lines().zip(ptx.lines().skip(1));
    pairs.any(|(first, next)| {
        first.contains(", 1, 0, %p") && next.contains("cvt.rn.") && next.contains(".s32")
    })
}

/// As a signed number, a true bit is -1.
fn select_minus_one(module: &mut Module) {
    module.edit_lines(" = sitofp i1 ", |line| {
        let [_, _, operation, _, bit, _, kind, ..] = lex(line)[..] else { return None };
        let selection = format!("select i1 {}, {1} -1.0, {1} 0.0", bit.text, kind.text);
        Some(splice(line, [(operation.at..kind.span().end, selection)]))
    });
}
