//! Passes over the IR that clang's front end makes, before anything has optimised it.

mod embed;
mod lexer;
mod module;
mod registration;
mod stubs;
mod types;
mod unions;

pub use module::Module;
pub use stubs::VISIBILITY_MARKER;

use crate::error::Result;
use crate::toolchain::Settings;

type DevicePass = fn(&mut Module) -> Result<()>;

/// Each runs if the toolchain has the fix of its name.
const DEVICE_PASSES: &[(&str, DevicePass)] = &[("whole-unions", unions::keep_whole)];

const HOST_PASSES: &[fn(&mut Module, &Host) -> Result<()>] =
    &[stubs::set_linkage, stubs::rename, embed::embed];

/// What the host's passes need to know.
pub struct Host<'a> {
    pub fatbin: Option<&'a [u8]>,
    pub identity: u64,
    pub static_template_stubs: bool,
    pub has_visibility_marker: bool,
}

pub fn rewrite_device(module: &mut Module, settings: &Settings) -> Result<()> {
    DEVICE_PASSES.iter().filter(|(fix, _)| settings.has_fix(fix)).try_for_each(|(_, pass)| pass(module))?;
    forget_source_places(module);
    Ok(())
}

pub fn rewrite_host(module: &mut Module, host: &Host) -> Result<()> {
    HOST_PASSES.iter().try_for_each(|pass| pass(module, host))?;
    forget_source_places(module);
    Ok(())
}

/// They are offsets into the front end's files, which the back end would look up in its own.
fn forget_source_places(module: &mut Module) {
    module.edit_lines("!srcloc", |line| {
        let tokens = lexer::lex(line);
        let place = tokens.get(tokens.iter().position(|token| *token == "!srcloc")? + 1)?;
        Some(lexer::splice(line, [(place.span(), "!{i64 1}".into())]))
    });
}
