//! Puts the device code into the host's module, where the front end has left room for it.

use twox_hash::XxHash3_64;

use super::lexer::{Kind, lex, splice};
use super::module::{name_of, string_in};
use super::{Host, Module};
use crate::error::Result;

const REGISTER: &str = "__cudaRegisterLinkedBinary";

pub fn embed(module: &mut Module, host: &Host) -> Result<()> {
    let Some(fatbin) = host.fatbin else { return Ok(()) };
    let mut is_embedded = false;
    module.edit("fatbin\"", |item| {
        name_of(item).filter(|_| item.starts_with('@') && item.contains(" [0 x i8] "))?;
        is_embedded = true;
        with_bytes(item, fatbin)
    });
    if !is_embedded && module.globals().contains_key("@__cuda_register_globals") {
        fail!("this clang left no room for the device code in the host's object");
    }
    rename_module(module, XxHash3_64::oneshot_with_seed(host.identity, fatbin));
    Ok(())
}

/// A relocatable object registers its device code by a name. Clang derives that from the source's
/// path as typed, or from nothing at all, so two objects of one program can have the same.
fn rename_module(module: &mut Module, number: u64) {
    let is_name = |item: &&mut String| {
        item.starts_with('@') && item.contains(" c\"__nv_") && item.contains("section \"__nv_module_id\"")
    };
    let Some(item) = module.items.iter_mut().find(is_name) else { return };
    let (Some(old), new) = (string_in(item).map(str::to_owned), format!("__nv_{number:016x}")) else {
        return;
    };
    *item = with_bytes(item, format!("{new}\0").as_bytes()).expect("it holds a string");
    module.edit_tokens(&old, |token| {
        let start =
            token.bare().strip_suffix(&old).filter(|start| [REGISTER, "__fatbinwrap"].contains(start))?;
        (token.kind == Kind::Global).then(|| format!("@{start}{new}"))
    });
}

/// A constant array of bytes, with these in place of its own.
fn with_bytes(item: &str, bytes: &[u8]) -> Option<String> {
    const DIGITS: &[u8; 16] = b"0123456789ABCDEF";
    let tokens = lex(item);
    let open = tokens.iter().position(|token| *token == "[")?;
    let mut text = format!("[{} x i8] c\"", bytes.len());
    for &byte in bytes {
        match byte {
            b' '..=b'~' if byte != b'"' && byte != b'\\' => text.push(byte.into()),
            _ => text.extend(
                [b'\\', DIGITS[usize::from(byte >> 4)], DIGITS[usize::from(byte & 15)]].map(char::from),
            ),
        }
    }
    Some(splice(item, [(tokens[open].at..tokens.get(open + 5)?.span().end, text + "\"")]))
}
