//! Kernels that another file defines, in relocatable code.

use super::attributes::annotations;
use super::lexer::{lex, list, splice};
use super::{Device, Module};

/// Clang's list of what only the host's code names.
const USED_BY_HOST: &str = "@__clang_gpu_used_external = ";

/// nvlink refuses a kernel that some file takes for a plain function.
pub fn declare_as_kernels(module: &mut Module, _: &Device) {
    let kernels = annotations(module).into_iter().filter(|it| it.name == "cuclang.kernel");
    for place in kernels.map(|it| it.place).collect::<Vec<_>>() {
        let item = &mut module.items[place];
        if item.starts_with("declare ") && !item.contains(" ptx_kernel ") {
            *item = item.replacen(" void @", " ptx_kernel void @", 1);
        }
    }
    // A kernel that the host launches may be in a shared library, or in code that is not relocatable.
    module.edit(USED_BY_HOST, |item| {
        let tokens = lex(item);
        let (entries, _) = list(&tokens[tokens.iter().position(|token| *token == "]")? + 1..])?;
        // Variables have an address space, and so come in a cast.
        let kernels = entries.into_iter().filter_map(|entry| <&[_; 2]>::try_from(entry).ok());
        Some(splice(item, kernels.map(|[_, name]| (name.span(), "null".into()))))
    });
}
