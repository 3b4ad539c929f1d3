//! Keeps a sandbox from typing into the terminal that it shares with the user.

use std::fs::File;
use std::io::{self, Seek, Write};

use rustix::fs::{MemfdFlags, memfd_create};
use seccompiler::{
    BackendError, BpfProgram, SeccompAction, SeccompCmpArgLen, SeccompCmpOp, SeccompCondition, SeccompFilter,
    SeccompRule,
};

const TYPING_REQUESTS: [u64; 2] = [libc::TIOCSTI, libc::TIOCLINUX];
/// The filter takes x32's calls for x86-64's.
const X32_IOCTL: i64 = 0x4000_0000 + 514;

/// The filter, in a file that bubblewrap inherits.
pub fn filter() -> io::Result<File> {
    let mut file = File::from(memfd_create("seccomp", MemfdFlags::empty())?);
    for step in program().map_err(io::Error::other)? {
        file.write_all(&[&step.code.to_ne_bytes()[..], &[step.jt, step.jf], &step.k.to_ne_bytes()].concat())?;
    }
    file.rewind()?;
    Ok(file)
}

fn program() -> Result<BpfProgram, BackendError> {
    let rule = |request| {
        SeccompRule::new(vec![SeccompCondition::new(1, SeccompCmpArgLen::Dword, SeccompCmpOp::Eq, request)?])
    };
    let rules = TYPING_REQUESTS.into_iter().map(rule).collect::<Result<Vec<_>, _>>()?;
    let calls = [libc::SYS_ioctl, X32_IOCTL].map(|call| (call, rules.clone())).into();
    let refuse = SeccompAction::Errno(libc::EPERM.cast_unsigned());
    SeccompFilter::new(calls, SeccompAction::Allow, refuse, std::env::consts::ARCH.try_into()?)?.try_into()
}
