//! Gives the host's stand-ins for kernels and device variables the symbols that nvcc gives them.

use std::collections::HashSet;

use super::lexer::{Kind, lex, splice};
use super::module::{head, made_internal, name_of};
use super::registration::registered;
use super::{Host, Module};

/// In IR, what is visible by default looks the same as what the source makes visible. With this
/// option, the former is `protected` instead.
pub const VISIBILITY_MARKER: &str = "-fvisibility=protected";
const STUB: &str = "__device_stub__";

/// `-static-global-template-stub` and `-device-entity-has-hidden-visibility`.
pub fn set_linkage(module: &mut Module, host: &Host) {
    if host.static_template_stubs {
        module.edit(STUB, |item| {
            let name = name_of(item).filter(|_| item.starts_with("define "))?;
            kernel_name(name.bare()).filter(|(_, is_template)| *is_template)?;
            Some(made_internal(item))
        });
    }
    if host.has_visibility_marker {
        let variables: HashSet<_> = registered(module).into_iter().map(|entry| entry.host).collect();
        let is_library =
            module.items.iter().any(|item| item.starts_with('!') && item.contains("!\"PIC Level\""))
                && !module.items.iter().any(|item| item.starts_with('!') && item.contains("!\"PIE Level\""));
        module.edit(" protected ", |item| {
            let name = name_of(item)?;
            let marker = lex(head(item)).into_iter().find(|token| *token == "protected")?;
            let is_private = variables.contains(name.text) || kernel_name(name.bare()).is_some();
            let visibility = if is_private {
                "hidden"
            } else if is_library {
                ""
            } else {
                "dso_local"
            };
            Some(splice(item, [(marker.span(), visibility.into())]))
        });
    }
}

/// A stub has its kernel's own name, so that objects from nvcc and plain C++ can launch it.
pub fn rename(module: &mut Module) {
    module.edit_tokens(STUB, |token| {
        let (name, _) =
            kernel_name(token.bare()).filter(|_| matches!(token.kind, Kind::Global | Kind::Comdat))?;
        Some(format!("{}\"{name}\"", &token.text[..1]))
    });
}

/// The name of a stub's kernel, and whether that is a template. Mangled names have each
/// identifier after its length, and a kernel's follows only those of namespaces and classes.
fn kernel_name(stub: &str) -> Option<(String, bool)> {
    let Some(mut rest) = stub.strip_prefix("_Z") else {
        return Some((stub.strip_prefix(STUB)?.to_owned(), false));
    };
    loop {
        rest = rest.trim_start_matches(['N', 'L']);
        let before = &stub[..stub.len() - rest.len()];
        let (length, named) = rest.split_at(rest.find(|c: char| !c.is_ascii_digit())?);
        let identifier;
        (identifier, rest) = named.split_at_checked(length.parse().ok()?)?;
        if let Some(own) = identifier.strip_prefix(STUB) {
            return Some((format!("{before}{}{own}{rest}", own.len()), rest.starts_with('I')));
        }
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn only_a_stubs_own_name_changes() {
        let kernel = |stub| super::kernel_name(stub);
        assert_eq!(kernel("__device_stub__k"), Some(("k".into(), false)));
        assert_eq!(kernel("_ZL17__device_stub__stv"), Some(("_ZL2stv".into(), false)));
        assert_eq!(kernel("_ZN3ns116__device_stub__tIiEEvT_"), Some(("_ZN3ns11tIiEEvT_".into(), true)));
        assert_eq!(kernel("_Z6launchIXadL_Z16__device_stub__kvEEEvv"), None);
    }
}
