//! One order for a module's functions and variables. Clang emits those of a precompiled header in another than usual.

use std::collections::HashMap;

use super::Module;
use super::module::{head, name_of};

/// Clang numbers its string literals as it emits them.
const LITERAL: &str = "@.str";

pub fn sort(module: &mut Module) {
    number_literals(module);
    module.items.sort_by_cached_key(|item| {
        let name = name_of(item)?.text;
        // Numbers must rise through a module, and a section may be a table.
        let may_move = name[1..].parse::<u64>().is_err() && !head(item).contains(" section \"");
        // A variable may hold the address of a label only before the label's function.
        Some((!item.starts_with('@'), may_move.then(|| name.to_owned())))
    });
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
