//! Passes over the PTX that the back end writes, for what cannot be said in IR.

use std::collections::HashSet;

use super::attributes::DIRECTIVE;
use super::managed::MANAGED;
use crate::toolchain::Settings;

/// Each gives what is to stand for an instruction, from its name and its operands.
type Pass = fn(&str, &[&str]) -> Option<String>;

/// Each runs if the toolchain has the fix of its name.
const PASSES: &[(&str, Pass)] = &[
    ("narrow-stores", store_bits),
    ("short-signs", widen_signs),
    ("high-products", multiply_high_half),
    ("byte-parameters", load_byte_wide),
    ("rotate-64", mask_rotation),
];

pub fn rewrite_ptx(ptx: &str, settings: &Settings) -> String {
    let passes: Vec<_> =
        PASSES.iter().filter(|(fix, _)| settings.has_fix(fix)).map(|(_, pass)| pass).collect();
    let (mut rewritten, mut body) = (String::with_capacity(ptx.len()), 0);
    let (mut managed, mut compared) = (Vec::new(), HashSet::new());
    for line in lines_in_order(ptx) {
        if let Some(name) = line.trim().strip_prefix(MANAGED) {
            managed.push(name);
            continue;
        }
        let declares = |name: &&str| {
            line.split(['=', '[', ';']).next().is_some_and(|it| it.split_whitespace().last() == Some(name))
        };
        if line.starts_with('.') && managed.iter().any(declares) {
            rewritten.push_str(&line.replacen(".global ", ".global .attribute(.managed) ", 1));
            continue;
        }
        if let Some(directive) = line.trim_start().strip_prefix(DIRECTIVE) {
            rewritten.insert_str(body, directive);
            body += directive.len();
            continue;
        }
        if line == "{\n" && !rewritten.ends_with("asm\n") {
            body = rewritten.len();
            if settings.has_fix("compared-differences") {
                compared = operands_of_min_and_max(&ptx[line.as_ptr().addr() - ptx.as_ptr().addr()..]);
            }
        }
        let replacement = instruction(line).and_then(|(name, operands)| {
            hide_difference(name, &operands, &compared)
                .or_else(|| passes.iter().find_map(|pass| pass(name, &operands)))
        });
        match replacement {
            Some(text) => rewritten.extend(["\t", &text, "\n"]),
            None => rewritten.push_str(line),
        }
    }
    rewritten
}

/// LLVM writes the literals that one variable points to in the order of their addresses in its own memory.
fn lines_in_order(ptx: &str) -> Vec<&str> {
    let is_literal = |line: &str| line.starts_with(".global .align 1 .b8 _$_str");
    let mut lines: Vec<_> = ptx.split_inclusive('\n').collect();
    lines.chunk_by_mut(|line, next| is_literal(line) && is_literal(next)).for_each(<[_]>::sort_unstable);
    lines
}

/// The name and operands of the one instruction on a line.
fn instruction(line: &str) -> Option<(&str, Vec<&str>)> {
    let (name, operands) = line.trim().strip_suffix(';')?.split_once(char::is_whitespace)?;
    (!operands.contains(';')).then(|| (name, operands.split(',').map(str::trim).collect()))
}

/// In the function whose body `ptx` begins with.
fn operands_of_min_and_max(ptx: &str) -> HashSet<&str> {
    let lines = ptx.lines().take_while(|line| !line.contains(".entry ") && !line.contains(".func "));
    let chosen = lines.filter(|line| {
        ["min.s32", "min.u32", "max.s32", "max.u32"].iter().any(|name| line.trim_start().starts_with(name))
    });
    chosen.filter_map(instruction).flat_map(|(_, operands)| operands.into_iter().skip(1)).collect()
}

/// ptxas folds a difference into `min` or `max`, and can lose its sign. It does not see through a permutation of bytes.
fn hide_difference(name: &str, operands: &[&str], compared: &HashSet<&str>) -> Option<String> {
    let result = operands
        .first()
        .filter(|result| matches!(name, "sub.s32" | "neg.s32") && compared.contains(*result))?;
    Some(format!("{name} {}; prmt.b32 {result}, {result}, 0, 0x3210;", operands.join(", ")))
}

/// LLVM keeps floating-point numbers in untyped registers. Given a store of part of one that it has
/// seen computed, ptxas converts the number's value. A move makes it forget.
fn store_bits(name: &str, operands: &[&str]) -> Option<String> {
    let (&[address, value], (_, stored)) = (operands, name.strip_prefix("st.").and(name.rsplit_once(".b"))?)
    else {
        return None;
    };
    let width = match value.trim_end_matches(|c: char| c.is_ascii_digit()) {
        "%r" => 32,
        "%rd" => 64,
        _ => return None,
    };
    (stored.parse::<u32>().ok()? < width)
        .then(|| format!("{{ .reg .b{width} %bits; mov.b{width} %bits, {value}; {name} {address}, %bits; }}"))
}

/// ptxas takes the 16-bit results of these to be as wide as they need, which that for -32768 is not.
fn widen_signs(name: &str, operands: &[&str]) -> Option<String> {
    let (Some(operation @ ("abs" | "neg")), [result, value]) = (name.strip_suffix(".s16"), operands) else {
        return None;
    };
    Some(format!(
        "{{ .reg .b32 %wide; cvt.s32.s16 %wide, {value}; {operation}.s32 %wide, %wide; cvt.u16.u32 {result}, %wide; }}"
    ))
}

/// ptxas miscompiles some 64-bit products with a constant whose low half is zero.
fn multiply_high_half(name: &str, operands: &[&str]) -> Option<String> {
    let (result, value, factor, addend) = match (name, operands) {
        ("mul.lo.s64", [result, value, factor]) => (result, value, factor, &"0"),
        ("mad.lo.s64", [result, value, factor, addend]) => (result, value, factor, addend),
        _ => return None,
    };
    let high = factor.parse::<i64>().ok().filter(|factor| *factor != 0 && *factor as u32 == 0)? >> 32;
    Some(format!(
        "{{ .reg .b32 %half; .reg .b64 %product; cvt.u32.u64 %half, {value}; mul.lo.s32 %half, %half, {high}; \
         mov.b64 %product, {{0, %half}}; add.s64 {result}, %product, {addend}; }}"
    ))
}

/// LLVM 18 expands a rotation into these two shifts, with no regard for amounts of 64 or more.
fn mask_rotation(name: &str, operands: &[&str]) -> Option<String> {
    match (name, operands) {
        ("shl.b64" | "shr.b64", [result @ ("%lhs" | "%rhs"), value, amount]) if amount.starts_with("%r") => {
            Some(format!("and.b32 %amt2, {amount}, 63; {name} {result}, {value}, %amt2;"))
        }
        ("sub.u32", ["%amt2", "64", _]) => Some("sub.u32 %amt2, 64, %amt2;".into()),
        _ => None,
    }
}

/// ptxas forgets a later zero extension of a signed byte that a parameter puts in a 16-bit register.
fn load_byte_wide(name: &str, operands: &[&str]) -> Option<String> {
    let ("ld.param.s8", [result, address]) = (name, operands) else { return None };
    result
        .starts_with("%rs")
        .then(|| format!("{{ .reg .b32 %wide; {name} %wide, {address}; cvt.u16.u32 {result}, %wide; }}"))
}

#[cfg(test)]
mod tests {
    #[test]
    fn only_neighbouring_literals_change_places() {
        let [a, b] = ["", "2"].map(|number| format!(".global .align 1 .b8 _$_str{number}[1];\n"));
        let user = ".global .align 1 .b8 A[1];\n";
        let ordered = |lines: [&str; 3]| super::lines_in_order(&lines.concat()).concat();
        assert_eq!(ordered([&a, &b, user]), ordered([&b, &a, user]));
        assert_eq!(ordered([&a, user, &b]), [&a, user, &b].concat());
    }
}
