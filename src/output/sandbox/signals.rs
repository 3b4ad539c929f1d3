//! Hands signals to the command in a sandbox, which bubblewrap does not.

use std::fs;
use std::os::unix::process::CommandExt;
use std::process::{Command, ExitCode};

use libc::{SIGCHLD, SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGUSR1, SIGUSR2, c_int};
use signal_hook::iterator::SignalsInfo;
use signal_hook::iterator::exfiltrator::WithRawSiginfo;

use crate::base::error::Result;
use cuclang_cc::exit_code;

const PASSED: [c_int; 6] = [SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGUSR1, SIGUSR2];
/// Undoes inside what bubblewrap is made to ignore.
pub const RESTORE: [&str; 3] = ["/usr/bin/env", "--default-signal=HUP,INT,QUIT,TERM,USR1,USR2", "--"];

pub fn supervise(bwrap: &mut Command) -> Result<ExitCode> {
    let mut signals = SignalsInfo::<WithRawSiginfo>::new(PASSED.iter().chain(&[SIGCHLD]))?;
    // SAFETY: `signal` may be called between fork and exec.
    unsafe {
        bwrap.pre_exec(|| {
            PASSED.iter().for_each(|signal| _ = libc::signal(*signal, libc::SIG_IGN));
            Ok(())
        })
    };
    let mut bwrap = bwrap.spawn()?;
    loop {
        if let Some(status) = bwrap.try_wait()? {
            return Ok(exit_code(status));
        }
        // The terminal sends its own signals to the command too.
        for signal in
            signals.wait().filter(|signal| signal.si_signo != SIGCHLD && signal.si_code != libc::SI_KERNEL)
        {
            // Between the two stands the sandbox's first process.
            match first_child(bwrap.id()).and_then(first_child) {
                // SAFETY: a bare system call.
                Some(command) => _ = unsafe { libc::kill(command.cast_signed(), signal.si_signo) },
                None => bwrap.kill()?,
            }
        }
    }
}

fn first_child(process: u32) -> Option<u32> {
    let children = fs::read_to_string(format!("/proc/{process}/task/{process}/children")).ok()?;
    children.split(' ').next()?.parse().ok()
}
