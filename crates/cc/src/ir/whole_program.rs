//! Lets the optimiser drop what no kernel uses, as nvcc does unless code is relocatable.

use std::collections::HashSet;

use super::lexer::{Kind, lex, list, tokens};
use super::module::{head, made_internal, name_of};
use super::registration::Registered;
use super::{Device, Module};

pub fn keep_only_what_kernels_use(module: &mut Module, device: &Device) {
    if !device.is_whole_program {
        return;
    }
    if let Some(registered) = device.registered {
        release_host_constants(module, registered);
    }
    // The variables that the host can name, and up to LLVM 19 the kernels.
    let is_list = |item: &&String| {
        item.starts_with("@llvm.") || (item.starts_with('!') && item.contains("!\"kernel\""))
    };
    let listed = module.items.iter().filter(is_list).flat_map(|item| tokens(item));
    let kept: HashSet<_> =
        listed.filter(|token| token.kind == Kind::Global).map(|token| token.text.to_owned()).collect();
    let stays = [
        "ptx_kernel",
        "externally_initialized",
        "external",
        "extern_weak",
        "available_externally",
        "internal",
        "private",
    ];
    for item in module.items.iter_mut().filter(|item| !item.starts_with("declare ")) {
        if name_of(item).is_some_and(|name| !kept.contains(name.text))
            && !tokens(head(item)).any(|it| stays.contains(&it.text))
        {
            *item = made_internal(item);
        }
    }
}

/// Clang takes every `const` variable for a `__constant__` one. Those that are, the host registers.
fn release_host_constants(module: &mut Module, registered: &[Registered]) {
    let mut released = HashSet::new();
    module.edit(" addrspace(4) ", |item| {
        let name = name_of(item).filter(|_| item.starts_with('@') && !item.starts_with("@llvm."))?;
        registered.iter().all(|entry| entry.device != name.bare()).then_some(())?;
        released.insert(name.text.to_owned());
        Some(item.replacen(" externally_initialized ", " ", 1))
    });
    module.edit("@llvm.compiler.used = ", |item| {
        let tokens = lex(item);
        let (entries, _) = list(&tokens[tokens.iter().position(|token| *token == "]")? + 1..])?;
        let kept = entries.iter().filter(|entry| !entry.iter().any(|token| released.contains(token.text)));
        let kept: Vec<_> = kept.map(|entry| &item[entry[0].at..entry[entry.len() - 1].span().end]).collect();
        let (count, list) = (kept.len(), kept.join(", "));
        let used = format!(
            "@llvm.compiler.used = appending global [{count} x ptr] [{list}], section \"llvm.metadata\"\n"
        );
        Some(if count == 0 { String::new() } else { used })
    });
}
