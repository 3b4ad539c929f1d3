//! The kernels and variables that host code tells the CUDA runtime of.

use super::Module;
use super::lexer::{lex, list, tokens};
use super::module::{name_of, string_in};

pub struct Registered {
    pub is_kernel: bool,
    /// A variable that another file defines.
    pub is_external: bool,
    /// The stub or the variable that stands for it on the host, with the `@`.
    pub host: String,
    /// The name that the runtime looks for in the device code.
    pub device: String,
}

pub fn registered(module: &Module) -> Vec<Registered> {
    let globals = module.globals();
    let item = |name: &str| Some(module.items[*globals.get(name)?].as_str());
    let entry = |line: &str| {
        let tokens = lex(line);
        let callee =
            tokens.iter().position(|it| *it == "@__cudaRegisterFunction" || *it == "@__cudaRegisterVar")?;
        let [_, host, name, _, external, ..] = list(&tokens[callee + 1..])?.0[..] else { return None };
        Some(Registered {
            is_kernel: tokens[callee] == "@__cudaRegisterFunction",
            is_external: *external.last()? == "1",
            host: host.last()?.text.to_owned(),
            device: string_in(item(name.last()?.text)?)?.to_owned(),
        })
    };
    item("@__cuda_register_globals").unwrap_or_default().lines().filter_map(entry).collect()
}

/// What the source calls the variables that the host's module stands in for, registered or not.
pub fn device_variables(host: &Module) -> Vec<String> {
    let is_stand_in = |item: &&String| {
        item.starts_with('@') && tokens(item).take_while(|it| *it != "align").any(|it| it == "undef")
    };
    let unqualified = |symbol: &str| {
        let demangled = cpp_demangle::Symbol::new(symbol).ok().filter(|_| symbol.starts_with("_Z"));
        let name = demangled.and_then(|symbol| symbol.demangle().ok()).unwrap_or(symbol.into());
        name.split('<').next().and_then(|name| name.rsplit("::").next()).unwrap_or_default().to_owned()
    };
    host.items
        .iter()
        .filter(is_stand_in)
        .filter_map(|item| Some(unqualified(name_of(item)?.bare())))
        .collect()
}
