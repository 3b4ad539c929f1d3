//! The kernels and variables that host code tells the CUDA runtime of.

use super::Module;
use super::lexer::{lex, list};
use super::module::string_in;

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
