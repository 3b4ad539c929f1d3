//! `constexpr __device__` variables, which nvcc lets host code read, and clang leaves undefined there.

use std::collections::HashMap;

use super::Module;
use super::lexer::{Kind, Token, lex, splice, tokens};
use super::module::name_of;
use super::registration::Registered;

/// The registered constants that have no value, and that host code names.
pub fn unset<'a>(host: &Module, registered: &'a [Registered]) -> Vec<&'a Registered> {
    let globals = host.globals();
    let is_unset = |item: &str| item.contains(" constant ") && tokens(item).any(|token| token == "undef");
    let is_named = |name: &str| {
        let functions = host.items.iter().filter(|item| item.starts_with("define ") && item.contains(name));
        functions.into_iter().any(|item| name_of(item).is_some_and(|it| it != "@__cuda_register_globals"))
    };
    let variables = registered.iter().filter(|entry| !entry.is_kernel && !entry.is_external);
    variables
        .filter(|it| {
            globals.get(&*it.host).is_some_and(|&at| is_unset(&host.items[at])) && is_named(&it.host)
        })
        .collect()
}

/// In relocatable code, the device gives a static variable its unique name only if it has seen the host use it.
pub fn match_names(device: &mut Module, constants: &[&Registered]) {
    for constant in constants {
        if let Some((plain, _)) = constant.device.split_once("__static__") {
            let is_it = |token: Token| token.kind == Kind::Global && token.bare() == plain;
            device.edit_tokens(plain, |token| is_it(token).then(|| format!("@{}", constant.device)));
        }
    }
}

/// Gives them the device's values, unless those hold addresses.
pub fn copy_values(host: &mut Module, device: &Module, constants: &[&Registered]) {
    let types = device
        .items
        .iter()
        .filter_map(|item| item.starts_with('%').then(|| item.trim_end().split_once(" = type "))?);
    let types: HashMap<_, _> = types.collect();
    for constant in constants {
        let definition =
            device.items.iter().find(|item| name_of(item).is_some_and(|it| it.bare() == constant.device));
        let Some(value) = definition.and_then(|item| spelled_out(&item[value_in(item)?], &types)) else {
            continue;
        };
        host.edit(&constant.host, |item| {
            name_of(item).filter(|name| name.text == constant.host)?;
            Some(splice(item, [(value_in(item)?, value.clone())]))
        });
    }
}

/// A variable's type and value, which lie between its keyword and the first comma outside brackets.
fn value_in(item: &str) -> Option<std::ops::Range<usize>> {
    let (words, mut depth) = (lex(item), 0);
    let start = words.iter().position(|word| *word == "constant" || *word == "global")? + 1;
    let end = words[start..].iter().find(|word| {
        depth += i32::from(matches!(word.text, "[" | "{" | "(" | "<"))
            - i32::from(matches!(word.text, "]" | "}" | ")" | ">"));
        depth == 0 && **word == ","
    })?;
    Some(words.get(start)?.at..end.at)
}

/// The two modules number their types differently.
fn spelled_out(text: &str, types: &HashMap<&str, &str>) -> Option<String> {
    let names = tokens(text).filter(|token| matches!(token.kind, Kind::Local | Kind::Global));
    let edits = names.map(|name| Some((name.span(), spelled_out(types.get(name.text)?, types)?)));
    Some(splice(text, edits.collect::<Option<Vec<_>>>()?))
}
