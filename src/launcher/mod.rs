//! The program that stands at `bin/clang` and `bin/nvcc` in every toolchain.
//!
//! Clang's configuration files hold every flag that suits all command lines. The launcher adds
//! those that depend on the command line, and then runs the real program. Called as `nvcc`, it is
//! the nvcc front.
//!
//! `build.rs` compiles this module alone into a small static program, so it may use nothing but
//! the standard library and `super::` paths.

mod child;
mod clang;
mod command_line;
mod fatbinary;
mod loader;
mod missing_header;
mod nvcc;
mod settings;
mod sm;
mod unions;
pub mod words;

use std::env;
use std::ffi::OsString;
use std::io;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

pub use child::exit_code;
pub use loader::{DRIVER_FOLDERS, HOST_LIBRARIES, LOADER, LOADER_LIBRARIES, REAL_SUFFIX};
pub use nvcc::translate;
pub use settings::{Offload, Settings};
pub use sm::Sm;

pub const REAL_CLANG: &str = "bin/clang.real";
pub const REAL_FATBINARY: &str = "bin/fatbinary.real";
pub const DEVICE_QUERY: &str = "bin/__nvcc_device_query";
pub const SETTINGS: &str = "share/cuclang/launcher.conf";
pub const LINK_SCRIPT: &str = "share/cuclang/link.ld";

pub fn main() -> ExitCode {
    let mut arguments = env::args_os();
    let called_as = PathBuf::from(arguments.next().unwrap_or_default());
    let name = called_as.file_name().unwrap_or_default().to_string_lossy();
    launch(&called_as, &name, arguments.collect()).unwrap_or_else(|error| {
        eprintln!("{name}: error: {error}");
        ExitCode::FAILURE
    })
}

fn launch(called_as: &Path, name: &str, arguments: Vec<OsString>) -> io::Result<ExitCode> {
    let program = env::current_exe()?;
    let root = program.ancestors().nth(2).unwrap_or(Path::new("/"));
    if loader::stands_in(&program) {
        return Err(loader::exec_beside(root, &program, called_as, arguments));
    }
    match name {
        "fatbinary" => Err(fatbinary::exec(root, arguments)),
        "nvcc" => nvcc::run(root, arguments),
        _ => clang::run(root, name, arguments),
    }
}
