//! The programs that the launcher starts.

use std::ffi::{c_int, c_ulong};
use std::os::unix::process::{CommandExt, ExitStatusExt};
use std::process::{Command, ExitCode, ExitStatus};

const PR_SET_PDEATHSIG: c_int = 1;
const SIGTERM: c_ulong = 15;

unsafe extern "C" {
    fn prctl(option: c_int, ...) -> c_int;
}

/// A build tool that kills the launcher means to kill the compiler.
pub fn tied_to_parent(command: &mut Command) -> &mut Command {
    // SAFETY: prctl is a bare system call, and so is safe between fork and exec.
    unsafe {
        command.pre_exec(|| {
            prctl(PR_SET_PDEATHSIG, SIGTERM);
            Ok(())
        })
    }
}

pub fn exit_code(status: ExitStatus) -> ExitCode {
    ExitCode::from(status.code().unwrap_or(128 + status.signal().unwrap_or(0)) as u8)
}
