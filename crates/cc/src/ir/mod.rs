//! Passes over the IR that clang's front end makes, before anything has optimised it.

mod agreement;
mod asm_strings;
mod attributes;
mod captures;
mod conversions;
mod embed;
mod extern_kernels;
pub mod host_constants;
mod lexer;
mod libdevice;
mod managed;
mod memory;
mod module;
pub mod optimised;
mod order;
mod ptx;
mod registration;
mod stubs;
mod tolerance;
mod types;
mod unions;
mod whole_program;

pub use agreement::{Disagreement, compare, match_lambdas, match_statics};
pub use captures::captures;
pub use module::Module;
pub use ptx::rewrite_ptx;
pub use registration::{Registered, registered};
pub use stubs::VISIBILITY_MARKER;

use crate::error::Result;
use crate::toolchain::Settings;
use crate::words::Words;

type DevicePass = fn(&mut Module, &Device);

/// Each runs if the toolchain has the fix of its name.
const DEVICE_PASSES: &[(&str, DevicePass)] = &[
    ("whole-unions", unions::keep_whole),
    ("kernel-attributes", attributes::write_directives),
    ("extern-kernels", extern_kernels::declare_as_kernels),
    ("grid-constant", attributes::share_parameters),
    ("repeated-asm", memory::repeat_asm),
    ("host-set-constants", memory::distrust_initialisers),
    ("atomic-scope", memory::scope_atomics),
    ("float-to-int", conversions::convert_as_the_gpu),
    ("null-references", tolerance::distrust_references),
    ("bool-bytes", tolerance::read_any_byte_as_bool),
    ("division-by-zero", tolerance::divide_by_zero),
    ("wide-shifts", tolerance::shift_too_far),
    ("least-abs", tolerance::wrap_abs),
    ("vector-alignment", tolerance::align_for_vectors),
    ("precise-sqrt", libdevice::take_exact_roots),
    ("library-division", libdevice::divide_over_the_full_range),
    ("source-repairs", asm_strings::substitute),
    ("managed-variables", managed::mark_on_device),
    ("unused-device-code", whole_program::keep_only_what_kernels_use),
];

/// What the device's passes need to know.
#[derive(Default)]
pub struct Device<'a> {
    /// What the host's pass names, if there is one.
    pub registered: Option<&'a [Registered]>,
    /// No other module can use its functions.
    pub is_whole_program: bool,
    pub has_exact_roots: bool,
    /// If division is approximate, whether it flushes subnormal numbers.
    pub fast_division: Option<bool>,
}

/// What the host's passes need to know.
pub struct Host<'a> {
    pub fatbin: Option<&'a [u8]>,
    pub identity: u64,
    pub static_template_stubs: bool,
    pub has_visibility_marker: bool,
}

pub fn rewrite_device(module: &mut Module, device: &Device, settings: &Settings) {
    DEVICE_PASSES.iter().filter(|(fix, _)| settings.has_fix(fix)).for_each(|(_, pass)| pass(module, device));
    forget_source_places(module);
}

/// The optimiser takes a matrix product for one instruction, which ptxas makes many of.
pub fn tuning(module: &Module, settings: &Settings) -> Words {
    let is_product = |item: &String| item.starts_with("declare ") && item.contains("@llvm.nvvm.wmma.");
    match settings.has_fix("matrix-loops") && module.items.iter().any(is_product) {
        true => words!["-mllvm", "-pragma-unroll-threshold=2048"],
        false => Words::new(),
    }
}

pub fn rewrite_host(module: &mut Module, host: &Host, settings: &Settings) -> Result<()> {
    if settings.has_fix("host-overflow") {
        tolerance::wrap_on_overflow(module);
    }
    stubs::set_linkage(module, host);
    stubs::rename(module);
    managed::reach_from_host(module)?;
    forget_source_places(module);
    order::sort(module);
    embed::embed(module, host)
}

/// They are offsets into the front end's files, which the back end would look up in its own.
fn forget_source_places(module: &mut Module) {
    module.edit_lines("!srcloc", |line| {
        let tokens = lexer::lex(line);
        let place = tokens.get(tokens.iter().position(|token| *token == "!srcloc")? + 1)?;
        Some(lexer::splice(line, [(place.span(), "!{i64 1}".into())]))
    });
}
