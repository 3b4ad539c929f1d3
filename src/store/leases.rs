//! Keeps what a running command uses from being collected.
//!
//! A lease is a shared lock on one byte of one file, so a single descriptor holds any number. It
//! can pass to another program, and ends with the last process that has it.

use std::io;
use std::os::fd::{AsRawFd, IntoRawFd};
use std::path::Path;

use fs_err as fs;
use rustix::io::{FdFlags, fcntl_dupfd_cloexec, fcntl_setfd};
use twox_hash::XxHash3_64;

/// Above the descriptors that scripts redirect.
const INHERITED_DESCRIPTOR: i32 = 100;

pub struct Leases(fs::File);

impl Leases {
    /// Works in a read-only store too.
    pub fn for_use(path: &Path) -> io::Result<Self> {
        fs::File::open(path).map(Self).or_else(|_| Self::for_removal(path))
    }

    pub fn for_removal(path: &Path) -> io::Result<Self> {
        fs::create_dir_all(path.parent().unwrap_or(path))?;
        fs::OpenOptions::new().read(true).write(true).create(true).open(path).map(Self)
    }

    pub fn take(&self, key: &str) -> io::Result<()> {
        self.lock(key, libc::F_OFD_SETLKW, libc::F_RDLCK)
    }

    /// Keeps everyone else from taking the lease, unless someone already has it.
    pub fn withhold(&self, key: &str) -> io::Result<bool> {
        match self.lock(key, libc::F_OFD_SETLK, libc::F_WRLCK) {
            Err(error) if error.kind() == io::ErrorKind::WouldBlock => Ok(false),
            other => other.map(|()| true),
        }
    }

    /// Lets the leases outlive this program, in the one that it becomes.
    pub fn pass_on(&self) -> io::Result<()> {
        let copy = fcntl_dupfd_cloexec(self.0.file(), INHERITED_DESCRIPTOR)?;
        fcntl_setfd(&copy, FdFlags::empty())?;
        let _kept_open = copy.into_raw_fd();
        Ok(())
    }

    fn lock(&self, key: &str, command: libc::c_int, kind: libc::c_int) -> io::Result<()> {
        let range = libc::flock {
            l_type: kind as libc::c_short,
            l_whence: libc::SEEK_SET as libc::c_short,
            l_start: (XxHash3_64::oneshot(key.as_bytes()) >> 2) as libc::off_t,
            l_len: 1,
            l_pid: 0,
        };
        // SAFETY: the descriptor is open, and these commands only read `range`.
        match unsafe { libc::fcntl(self.0.as_raw_fd(), command, &range) } {
            -1 => Err(io::Error::last_os_error()),
            _ => Ok(()),
        }
    }
}
