//! How many tools may run at once.
//!
//! A driver may always run one. For each further one it needs a token from the build's jobserver
//! or, where there is none, one of the slots that all of this user's drivers share.

use std::num::NonZero;
use std::os::linux::net::SocketAddrExt;
use std::os::unix::net::{SocketAddr, UnixDatagram};
use std::sync::OnceLock;
use std::{fs, thread};

/// Enough for a pass over a large file.
const MEMORY_PER_SLOT: u64 = 2 << 30;

pub struct Slots {
    pub most: usize,
    jobserver: Option<jobserver::Client>,
    shared: OnceLock<usize>,
}

/// Is given back when it is dropped, or when the driver dies.
#[expect(dead_code, reason = "they are only held")]
pub enum Slot {
    Token(jobserver::Acquired),
    /// A name in the abstract namespace, which one process at a time can have, and which is no file.
    Shared(UnixDatagram),
}

impl Slots {
    pub fn find(threads: Option<NonZero<usize>>) -> Self {
        // SAFETY: the process has opened no file yet, and the descriptors are checked to be pipes.
        let jobserver = unsafe { jobserver::Client::from_env_ext(true) }.client.ok();
        Self { most: threads.map_or(usize::MAX, NonZero::get), jobserver, shared: OnceLock::new() }
    }

    /// Tells other drivers of the one tool that this one runs unasked.
    pub fn claim_own(&self) -> Option<Slot> {
        self.take_shared()
    }

    pub fn take(&self) -> Option<Slot> {
        match &self.jobserver {
            Some(jobserver) => jobserver.try_acquire().ok()?.map(Slot::Token),
            None => self.take_shared(),
        }
    }

    fn take_shared(&self) -> Option<Slot> {
        // SAFETY: getuid cannot fail.
        let user = unsafe { libc::getuid() };
        (0..*self.shared.get_or_init(capacity)).find_map(|number| {
            let name = SocketAddr::from_abstract_name(format!("cuclang-slot-{user}-{number}")).ok()?;
            UnixDatagram::bind_addr(&name).ok().map(Slot::Shared)
        })
    }
}

fn capacity() -> usize {
    // SAFETY: sysconf only reads.
    let installed = unsafe { libc::sysconf(libc::_SC_PHYS_PAGES) * libc::sysconf(libc::_SC_PAGESIZE) };
    let container =
        fs::read_to_string("/sys/fs/cgroup/memory.max").ok().and_then(|text| text.trim().parse().ok());
    let memory = container.unwrap_or(u64::MAX).min(installed as u64);
    thread::available_parallelism().map_or(1, NonZero::get).min((memory / MEMORY_PER_SLOT) as usize)
}
