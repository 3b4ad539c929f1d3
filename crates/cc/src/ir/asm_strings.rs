//! Puts constant strings into assembly, as nvcc's constraint `"C"` does. A repair has made that `"X"`.

use std::collections::HashMap;

use super::lexer::{Kind, lex, list, splice};
use super::module::{name_of, string_in};
use super::{Device, Module};

pub fn substitute(module: &mut Module, _: &Device) {
    let uses = |item: &String| {
        item.starts_with("define ") && item.contains(" asm ") && (item.contains(",X") || item.contains("\"X"))
    };
    if !module.items.iter().any(uses) {
        return;
    }
    let text_of = |item: &String| {
        let empty = item.contains("[1 x i8] zeroinitializer").then_some("");
        Some((name_of(item)?.text.to_owned(), string_in(item).or(empty)?.to_owned()))
    };
    let strings: HashMap<_, _> =
        module.items.iter().filter(|item| item.starts_with('@')).filter_map(text_of).collect();
    module.edit_lines(" asm ", |line| {
        let tokens = lex(line);
        let place = tokens.iter().position(|token| token.kind == Kind::Text)?;
        let constraints = tokens.get(place + 2)?.bare().split(',');
        // Outputs are results, unless they are in memory.
        let mut arguments = list(tokens.get(place + 3..)?)?.0.into_iter();
        let mut code = tokens[place].text.to_owned();
        for (number, constraint) in
            constraints.enumerate().filter(|(_, it)| !it.starts_with(['=', '~']) || it.contains('*'))
        {
            let name = arguments.next()?.iter().find(|token| token.kind == Kind::Global);
            if constraint == "X" {
                // Any other operand leaves text that ptxas refuses.
                let text = name
                    .and_then(|name| strings.get(name.text))
                    .map_or("[not a constant string]", String::as_str);
                code = replace_operand(&code, number, text);
            }
        }
        Some(splice(line, [(tokens[place].span(), code)]))
    });
}

fn replace_operand(code: &str, number: usize, text: &str) -> String {
    let operand = format!("${number}");
    let uses = code.match_indices(&operand).map(|(at, _)| at..at + operand.len());
    let uses = uses.filter(|span| {
        !code[span.end..].starts_with(|c: char| c.is_ascii_digit()) && !code[..span.start].ends_with('$')
    });
    splice(code, uses.map(|span| (span, text.replace('$', "$$"))))
}
