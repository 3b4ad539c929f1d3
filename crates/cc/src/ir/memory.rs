//! Has memory read again wherever nvcc reads it again, and gives atomics nvcc's scope and order.

use super::lexer::{Kind, lex, splice};
use super::module::{head, name_of};
use super::{Device, Module};

/// What in assembly shows that its result depends on more than its operands.
const SIGNS_OF_STATE: [&str; 3] = ["[", "%clock", "%globaltimer"];
const COMPILER_BARRIER: &str = "  call void asm sideeffect \"\", \"~{memory}\"()\n";

/// Clang takes `asm` without `volatile` for a pure function, and merges two of them. nvcc never does.
pub fn repeat_asm(module: &mut Module, _: &Device) {
    module.edit_lines(" asm \"", |line| {
        let tokens = lex(line);
        let code = tokens.get(tokens.iter().position(|token| *token == "asm")? + 1)?;
        SIGNS_OF_STATE.iter().find(|sign| code.text.contains(*sign))?;
        let mut edits = vec![(code.at..code.at, "sideeffect ".to_owned())];
        if !line.contains("~{memory}") {
            let pure = tokens.iter().find(|token| token.kind == Kind::Attributes)?;
            edits.push((pure.span(), "convergent nounwind memory(read, inaccessiblemem: readwrite)".into()));
        }
        Some(splice(line, edits))
    });
}

/// The host may overwrite any `__constant__` or `__device__` variable that it can name, even a `const` one.
pub fn distrust_initialisers(module: &mut Module, _: &Device) {
    let used = module
        .items
        .iter()
        .find(|item| item.starts_with("@llvm.compiler.used "))
        .cloned()
        .unwrap_or_default();
    let used = lex(&used);
    module.edit(") constant ", |item| {
        let tokens = lex(head(item));
        let is_named = used.iter().any(|token| token.text == tokens[0].text);
        let keyword = tokens.iter().find(|token| **token == "constant").filter(|_| is_named)?;
        (!item.contains(" externally_initialized "))
            .then(|| splice(item, [(keyword.at..keyword.at, "externally_initialized ".into())]))
    });
}

/// `atomicAdd` and its kin are relaxed and cover the device, and nvcc moves no access across them.
/// They are told from C++'s atomics by the functions of clang's headers that hold them.
pub fn scope_atomics(module: &mut Module, _: &Device) {
    module.edit("Atomic", |item| {
        let name =
            name_of(item).filter(|_| item.starts_with("define internal"))?.bare().strip_prefix("_ZL")?;
        let (kind, _) =
            name.trim_start_matches(|c: char| c.is_ascii_digit()).strip_prefix("__")?.split_once("Atomic")?;
        ["i", "u", "ill", "ull", "ll", "f", "d", "us"].contains(&kind).then_some(())?;
        let scope = if name.contains("_system") || item.contains("syncscope(") {
            ""
        } else {
            "syncscope(\"device\") "
        };
        let relaxed = |line: &str| {
            let tokens = lex(line);
            let mut orders =
                tokens.iter().filter(|token| **token == "seq_cst" || **token == "monotonic").peekable();
            let Some(first) = orders.peek().map(|token| token.at) else { return line.to_owned() };
            let edits =
                orders.map(|it| (it.span(), format!("{}monotonic", if it.at == first { scope } else { "" })));
            [COMPILER_BARRIER, &splice(line, edits), COMPILER_BARRIER].concat()
        };
        Some(item.split_inclusive('\n').map(relaxed).collect())
    });
}
