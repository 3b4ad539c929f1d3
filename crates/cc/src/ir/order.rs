//! One order for a module's functions and variables. Clang emits those of a precompiled header in another than usual.

use std::collections::HashMap;

use super::Module;
use super::module::{head, name_of};

/// Clang numbers its string literals as it emits them.
const LITERAL: &str = "@.str";

pub fn sort(module: &mut Module) {
    number_literals(module);
    for starts in [&["@"][..], &["define ", "declare "]] {
        // Numbers must rise through a module, and a section may be a table.
        let may_move = |item: &str| {
            starts.iter().any(|start| item.starts_with(start))
                && name_of(item).is_some_and(|name| name.text[1..].parse::<u64>().is_err())
                && !head(item).contains(" section \"")
        };
        let (mut moved, kept): (Vec<_>, Vec<_>) = module.items.drain(..).partition(|item| may_move(item));
        moved.sort_by_cached_key(|item| name_of(item).map(|name| name.text.to_owned()));
        module.items = kept;
        module.items.extend(moved);
    }
}

fn number_literals(module: &mut Module) {
    let is_literal = |name: &str| {
        let rest = name.strip_prefix(LITERAL);
        rest.is_some_and(|rest| rest.trim_start_matches(|c: char| c == '.' || c.is_ascii_digit()).is_empty())
    };
    let definitions = module.items.iter().filter(|item| item.starts_with(LITERAL));
    let mut literals: Vec<_> =
        definitions.filter_map(|item| item.split_once(" = ")).filter(|(name, _)| is_literal(name)).collect();
    literals.sort_by_key(|(_, definition)| *definition);
    let numbers: HashMap<String, usize> =
        literals.iter().map(|(name, _)| (*name).to_owned()).zip(0..).collect();
    module.edit_tokens(LITERAL, |token| Some(format!("{LITERAL}.{}", numbers.get(token.text)?)));
}
