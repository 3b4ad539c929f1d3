//! Keeps the optimiser from exploiting undefined behaviour that nvcc tolerates, where no flag does.

use super::lexer::{Kind, Token, lex, splice};
use super::types::Type;
use super::{Device, Module};

/// A reference may be null, dangling or misaligned for as long as nothing is read through it.
pub fn distrust_references(module: &mut Module, _: &Device) {
    module.edit_lines("dereferenceable", |line| {
        let tokens = lex(line);
        let is_promise = |token: &Token| *token == "dereferenceable" || *token == "dereferenceable_or_null";
        let promises = tokens.iter().enumerate().filter(|(_, token)| is_promise(token));
        let edits = promises.filter_map(|(place, _)| {
            let first = place.checked_sub(2).filter(|&before| tokens[before] == "align").unwrap_or(place);
            Some((tokens[first].at..tokens.get(place + 3)?.span().end, String::new()))
        });
        Some(splice(line, edits))
    });
}

/// Any byte but zero is a true `bool`, as after `cudaMemset(flags, 0xff, n)`.
pub fn read_any_byte_as_bool(module: &mut Module, _: &Device) {
    module.edit_lines(" = load i8, ", |line| {
        let tokens = lex(line);
        let promises = tokens.windows(3).filter(|it| it[1] == "!range" || it[1] == "!noundef");
        Some(splice(line, promises.map(|it| (it[0].at..it[2].span().end, String::new()))))
    });
    module.edit_lines(" to i1", |line| match &lex(line)[..] {
        [_, _, operation, rest @ ..] if *operation == "trunc" => {
            let operands = rest.windows(4).find(|it| it[0] == "i8" && it[2] == "to" && it[3] == "i1")?;
            Some(splice(
                line,
                [(operation.at..operands[3].span().end, format!("icmp ne i8 {}, 0", operands[1].text))],
            ))
        }
        _ => None,
    });
}

/// Dividing by zero traps on no GPU, so it must not prove to the optimiser that a later test is needless.
pub fn divide_by_zero(module: &mut Module, _: &Device) {
    let (mut count, mut types) = (0, Vec::new());
    for hint in ["div ", "rem "] {
        module.edit_lines(hint, |line| {
            let tokens = lex(line);
            tokens.get(2).filter(|it| ["sdiv", "udiv", "srem", "urem"].contains(&it.text))?;
            // The front end divides exactly only to subtract pointers.
            let [kind, _, _, divisor, ..] = tokens.get(3..).filter(|_| tokens[3].text.starts_with('i'))?
            else {
                return None;
            };
            if divisor.kind != Kind::Local {
                return None;
            }
            count += 1;
            let (kind, safe) = (kind.text, format!("%divisor.{count}"));
            types.push(kind.to_owned());
            let guard =
                format!("  {safe} = call {kind} @llvm.umax.{kind}({kind} {}, {kind} 1)\n", divisor.text);
            Some(guard + &splice(line, [(divisor.span(), safe)]))
        });
    }
    module.declare(types.iter().map(|kind| format!("declare {kind} @llvm.umax.{kind}({kind}, {kind})\n")));
}

/// A shift by the width or more gives some number, and does not make all that follows unreachable.
pub fn shift_too_far(module: &mut Module, _: &Device) {
    let mut count = 0;
    for hint in [" = shl ", " = lshr ", " = ashr "] {
        module.edit_lines(hint, |line| {
            let tokens = lex(line);
            let [kind, _, _, amount] = tokens.get(3..7)? else { return None };
            (kind.text.starts_with('i') && amount.kind == Kind::Local).then_some(())?;
            count += 1;
            let shifted = format!("%shifted.{count}");
            Some(format!(
                "{}  {} = freeze {} {shifted}\n",
                splice(line, [(tokens[0].span(), shifted.clone())]),
                tokens[0].text,
                kind.text
            ))
        });
    }
}

/// Signed arithmetic wraps. A step of one keeps its promise, by which loops are counted.
pub fn wrap_on_overflow(module: &mut Module) {
    module.edit_lines(" nsw ", |line| {
        let [result, _, operation, promise, _, _, _, step, ..] = lex(line)[..] else { return None };
        let is_step = operation == "add" && (step == "1" || step == "-1");
        (result.kind == Kind::Local && promise == "nsw" && !is_step)
            .then(|| splice(line, [(promise.span(), String::new())]))
    });
}

/// The absolute value of the least integer is that integer.
pub fn wrap_abs(module: &mut Module, _: &Device) {
    module.edit_lines("@llvm.abs.", |line| {
        let is_poison = lex(line).into_iter().find(|token| *token == "true")?;
        Some(splice(line, [(is_poison.span(), "false".into())]))
    });
}

/// Kernels cast dynamic shared memory and local arrays to vectors, which nvcc's alignment allows.
pub fn align_for_vectors(module: &mut Module, _: &Device) {
    let raise = |line: &str, tokens: &[Token]| {
        let align = &tokens.windows(2).rfind(|it| it[0] == "align")?[1];
        (align.text.parse::<u32>().ok()? < 16).then(|| splice(line, [(align.span(), "16".into())]))
    };
    module.edit("addrspace(3) global", |item| {
        let tokens = lex(item);
        tokens.get(2).filter(|linkage| item.starts_with('@') && **linkage == "external")?;
        raise(item, &tokens)
    });
    module.edit_lines(" = alloca [", |line| {
        let tokens = lex(line);
        matches!(Type::parse(&tokens[3..])?.0, Type::Array(4.., _)).then(|| raise(line, &tokens))?
    });
}
