//! When a compile fails for want of an optional component's header, says which line adds it.

use std::ffi::{c_char, c_int, c_uint};
use std::fs::File;
use std::io::{self, Read};
use std::os::fd::FromRawFd;
use std::os::unix::process::CommandExt;
use std::process::{Command, ExitCode};

use super::child;

unsafe extern "C" {
    fn memfd_create(name: *const c_char, flags: c_uint) -> c_int;
}

/// Clang keeps the terminal, and writes a second copy of its diagnostics to a file in memory.
pub fn run_and_explain(clang: &mut Command, absent: &[(String, String)]) -> io::Result<ExitCode> {
    // SAFETY: the name is a C string.
    let descriptor = unsafe { memfd_create(c"diagnostics".as_ptr(), 0) };
    if descriptor < 0 {
        return Err(clang.exec());
    }
    // SAFETY: the descriptor is new and has no other owner.
    let mut log = unsafe { File::from_raw_fd(descriptor) };
    clang
        .env("CC_LOG_DIAGNOSTICS", "1")
        .env("CC_LOG_DIAGNOSTICS_FILE", format!("/proc/self/fd/{descriptor}"));
    let status = child::tied_to_parent(clang).status()?;
    if !status.success() {
        let mut diagnostics = Vec::new();
        log.read_to_end(&mut diagnostics)?;
        let diagnostics = String::from_utf8_lossy(&diagnostics);
        let header = diagnostics
            .split_once("&apos; file not found")
            .and_then(|(before, _)| before.rsplit("&apos;").next());
        if let Some(header) = header
            && let Some((_, advice)) = absent.iter().find(|(start, _)| header.starts_with(start))
        {
            eprintln!("cuclang: note: to get {header}, {advice} in the manifest");
        }
    }
    Ok(child::exit_code(status))
}
