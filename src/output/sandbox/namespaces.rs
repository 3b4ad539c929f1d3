//! Whether this user may make user namespaces, and what to do if not.

use std::os::unix::process::CommandExt;
use std::process::{Command, Stdio};

use rustix::thread::{UnshareFlags, unshare_unsafe};

use crate::base::error::{Error, Result};

pub fn probe() -> Result<()> {
    let mut probe = Command::new("/proc/self/exe");
    // SAFETY: unshare is a bare system call, and a new user namespace leaves descriptors alone.
    unsafe { probe.pre_exec(|| Ok(unshare_unsafe(UnshareFlags::NEWUSER | UnshareFlags::NEWNS)?)) };
    let is_restricted = std::fs::read("/proc/sys/kernel/apparmor_restrict_unprivileged_userns")
        .is_ok_and(|value| value.starts_with(b"1"));
    match probe.arg("--version").stdout(Stdio::null()).status() {
        Ok(_) if !is_restricted => Ok(()),
        Ok(_) => Err(Error::new(
            "AppArmor restricts user namespaces, which sandboxes and rootless containers need",
        )
        .hint("give bwrap an AppArmor profile, or set kernel.apparmor_restrict_unprivileged_userns=0")),
        Err(error) => Err(Error::new(format!(
            "user namespaces, which sandboxes and rootless containers need, are forbidden: {error}"
        ))
        .hint("raise user.max_user_namespaces; in a container, use a seccomp profile that allows unshare")),
    }
}
