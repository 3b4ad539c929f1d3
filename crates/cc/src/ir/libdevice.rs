//! Has NVIDIA's library of device functions divide and take roots as it does under nvcc.

use super::lexer::{lex, splice};
use super::module::{name_of, string_in};
use super::{Device, Module};

/// The library asks the compiler whether roots are to be exact, and LLVM always answers no.
pub fn take_exact_roots(module: &mut Module, device: &Device) {
    let is_question = |item: &&String| {
        item.starts_with('@') && item.contains("__CUDA_PREC_SQRT") && string_in(item).is_some()
    };
    let questions: Vec<_> = module
        .items
        .iter()
        .filter(is_question)
        .filter_map(|item| Some(name_of(item)?.text.to_owned()))
        .collect();
    if device.has_exact_roots && !questions.is_empty() {
        module.edit_lines("@__nvvm_reflect(", |line| {
            let tokens = lex(line);
            tokens.iter().find(|token| questions.iter().any(|question| question == token.text))?;
            Some(format!("  {} = add i32 0, 1\n", tokens[0].text))
        });
    }
}

/// Fast math's division gives zero for divisors above 2^126. nvcc keeps that to the user's own code.
pub fn divide_over_the_full_range(module: &mut Module, device: &Device) {
    let Some(flushes) = device.fast_division else { return };
    let instruction = if flushes { "div.full.ftz.f32" } else { "div.full.f32" };
    let divided = |line: &str| {
        let tokens = lex(line);
        let place = tokens
            .iter()
            .position(|token| *token == "float")
            .filter(|_| tokens[2..].first().is_some_and(|it| *it == "fdiv"))?;
        let [_, dividend, _, divisor, ..] = tokens.get(place..)? else { return None };
        let call = format!(
            "call float asm \"{instruction} $0, $1, $2;\", \"=f,f,f\"(float {}, float {}) memory(none)",
            dividend.text, divisor.text
        );
        Some(splice(line, [(tokens[2].at..divisor.span().end, call)]))
    };
    module.edit(" = fdiv ", |item| {
        name_of(item).filter(|name| name.bare().starts_with("__nv_"))?;
        let lines = item.split_inclusive('\n');
        Some(
            lines
                .map(|line| line.contains(" = fdiv ").then(|| divided(line)).flatten().unwrap_or(line.into()))
                .collect(),
        )
    });
}
