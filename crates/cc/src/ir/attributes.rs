//! Gives their effect to the attributes that clang lacks, which the forced header turns into annotations.

use std::collections::HashMap;

use super::lexer::{Kind, Token, lex, list, splice};
use super::module::{head, name_of, parameters, string_in};
use super::{Device, Module};

/// Begins a line of PTX that belongs before its function's body. ptxas would refuse one that was left inside.
pub const DIRECTIVE: &str = ".cuclang ";

pub struct Annotation<'a> {
    /// Where its function or variable is in the module.
    pub place: usize,
    pub name: &'a str,
    numbers: Vec<&'a str>,
}

pub fn annotations(module: &Module) -> Vec<Annotation<'_>> {
    let Some(table) = module.items.iter().find(|item| item.starts_with("@llvm.global.annotations ")) else {
        return Vec::new();
    };
    let globals = module.globals();
    let place = |name: &[Token]| globals.get(global_in(name)?).copied();
    let item = |name: &[Token]| Some(module.items[place(name)?].as_str());
    let annotation = |entry: &[Token]| {
        let [subject, name, _, _, arguments] = list(last_list(entry)?)?.0[..] else { return None };
        let numbers = item(arguments).map_or(Vec::new(), numbers_in);
        Some(Annotation { place: place(subject)?, name: string_in(item(name)?)?, numbers })
    };
    let tokens = lex(table);
    let entries =
        tokens.iter().rposition(|token| *token == "]").and_then(|end| list(last_list(&tokens[..=end])?));
    entries.into_iter().flat_map(|(entries, _)| entries).filter_map(annotation).collect()
}

/// `__cluster_dims__` and `__maxnreg__`. Not every LLVM can write their directives, so they travel as assembly.
pub fn write_directives(module: &mut Module, _: &Device) {
    let directive = |Annotation { place, name, numbers }| {
        let text = match (name, &numbers[..]) {
            ("cuclang.cluster_dims", []) => ".explicitcluster".into(),
            ("cuclang.cluster_dims", _) => {
                let sizes: Vec<_> = numbers.iter().copied().chain(["1", "1"]).take(3).collect();
                format!(".explicitcluster .reqnctapercluster {}", sizes.join(", "))
            }
            ("cuclang.maxnreg", [count]) => format!(".maxnreg {count}"),
            _ => return None,
        };
        Some((place, text))
    };
    let mut directives: Vec<_> = annotations(module).into_iter().filter_map(directive).collect();
    // Each declaration of a kernel may repeat the attribute.
    directives.sort();
    directives.dedup();
    for (place, text) in directives {
        let function = &mut module.items[place];
        if let Some(end) = function.find("\n  ") {
            function.insert_str(end, &format!("\n  call void asm sideeffect \"{DIRECTIVE}{text}\", \"\"()"));
        }
    }
}

/// `__grid_constant__`: the parameter's address is that of the kernel's own, not of a copy.
pub fn share_parameters(module: &mut Module, _: &Device) {
    let is_marker = |item: &&String| item.contains("c\"cuclang.grid_constant\\00\"");
    let Some(marker) =
        module.items.iter().find(is_marker).and_then(|item| name_of(item)).map(|it| it.text.to_owned())
    else {
        return;
    };
    module.edit("@llvm.var.annotation", |item| {
        let kernel = name_of(item)?.bare().replace('$', "$$");
        let signature = lex(head(item));
        // Each value that stands for a parameter, with the parameter's number.
        let named = parameters(&signature)?.into_iter().enumerate();
        let mut numbers: HashMap<_, _> = named.filter_map(|(number, it)| Some((it.last()?.text, number))).collect();
        let mut shared = HashMap::new();
        let mut rewrite = |line| {
            let words = lex(line);
            let locals: Vec<_> = words.iter().filter(|it| it.kind == Kind::Local).map(|it| it.text).collect();
            match (words.first().map(|word| word.text), &locals[..]) {
                (Some("call"), &[value]) if words.iter().any(|word| word.text == marker) => {
                    let number = *numbers.get(value)?;
                    let address = shared.entry(value).or_insert(format!("%parameter.{number}"));
                    return Some(format!("  {address} = call ptr asm \"cvta.param.u64 $0, {kernel}_param_{number};\", \"=l\"()\n"));
                }
                // A scalar is first put on the stack.
                (Some("store"), &[value, place]) => numbers.extend(numbers.get(value).map(|&number| (place, number))),
                _ => {}
            }
            Some(splice(line, words.iter().filter_map(|word| Some((word.span(), shared.get(word.text)?.clone())))))
        };
        item.split_inclusive('\n').map(&mut rewrite).collect()
    });
}

fn global_in<'a>(tokens: &[Token<'a>]) -> Option<&'a str> {
    tokens.iter().find(|token| token.kind == Kind::Global).map(|token| token.text)
}

/// From the bracket that the last token closes.
fn last_list<'t, 'a>(tokens: &'t [Token<'a>]) -> Option<&'t [Token<'a>]> {
    let mut depth = 0;
    let opens = |token: &Token| {
        depth += i32::from(*token == "]" || *token == "}") - i32::from(*token == "[" || *token == "{");
        depth == 0
    };
    Some(&tokens[tokens.iter().rposition(opens)?..])
}

/// The values of a constant structure of integers.
fn numbers_in(item: &str) -> Vec<&str> {
    let tokens = lex(item);
    tokens
        .windows(2)
        .filter(|it| it[0].text.starts_with('i') && it[1].kind == Kind::Word)
        .map(|it| it[1].text)
        .collect()
}
