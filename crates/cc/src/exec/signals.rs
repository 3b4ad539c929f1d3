//! Ends every child and removes every unfinished file before a signal ends the driver.

use std::path::{Path, PathBuf};
use std::sync::{Mutex, MutexGuard};
use std::time::Duration;
use std::{fs, io, mem, ptr, thread};

use libc::{SIGHUP, SIGINT, SIGKILL, SIGQUIT, SIGTERM, c_int};
use signal_hook::iterator::Signals;

const PAUSE: Duration = Duration::from_millis(2);
/// How many pauses children get to clean up after themselves.
const GRACE: usize = 500;

static UNFINISHED: Mutex<Unfinished> = Mutex::new(Unfinished { scratch: None, outputs: Vec::new() });

pub struct Unfinished {
    pub scratch: Option<PathBuf>,
    pub outputs: Vec<PathBuf>,
}

/// Whoever starts a child or makes a file holds this. After a signal, nobody gets it again.
pub fn unfinished() -> MutexGuard<'static, Unfinished> {
    UNFINISHED.lock().expect("no holder panics")
}

impl Unfinished {
    pub fn finish(&mut self, output: Option<&Path>, is_whole: bool) {
        self.outputs.retain(|other| Some(other.as_path()) != output);
        output.filter(|_| !is_whole).map(discard);
    }
}

pub fn watch() -> io::Result<()> {
    // What `nohup` ignores stays ignored.
    let mut signals =
        Signals::new([SIGHUP, SIGINT, SIGQUIT, SIGTERM].into_iter().filter(|&it| !is_ignored(it)))?;
    thread::Builder::new().spawn(move || {
        let signal = signals.forever().next().expect("nothing closes it");
        let unfinished = unfinished();
        end_descendants();
        unfinished.outputs.iter().for_each(|output| discard(output));
        let _ = unfinished.scratch.as_ref().map(fs::remove_dir_all);
        let _ = signal_hook::low_level::emulate_default_handler(signal);
    })?;
    Ok(())
}

/// Left in place, it would look up to date to the next build.
fn discard(output: &Path) {
    if output.is_file() && !output.is_symlink() {
        let _ = fs::remove_file(output);
    }
}

fn is_ignored(signal: c_int) -> bool {
    // SAFETY: with no new action, this only fills in a structure for which zeros are valid.
    unsafe {
        let mut action: libc::sigaction = mem::zeroed();
        libc::sigaction(signal, ptr::null(), &raw mut action);
        action.sa_sigaction == libc::SIG_IGN
    }
}

/// The children of a child that ends, such as clang's linker, become our own and are ended next.
fn end_descendants() {
    // SAFETY: a bare system call.
    unsafe { libc::prctl(libc::PR_SET_CHILD_SUBREAPER, 1) };
    let mut asked = Vec::new();
    for round in 0..2 * GRACE {
        // SAFETY: likewise.
        while unsafe { libc::waitpid(-1, ptr::null_mut(), libc::WNOHANG) } > 0 {}
        let children = children();
        if children.is_empty() {
            return;
        }
        for &child in children.iter().filter(|child| round >= GRACE || !asked.contains(*child)) {
            // SAFETY: likewise.
            unsafe { libc::kill(child, if round < GRACE { SIGTERM } else { SIGKILL }) };
        }
        asked = children;
        thread::sleep(PAUSE);
    }
}

/// Not every kernel lists a process's children, but all list its parent.
fn children() -> Vec<c_int> {
    let child = |process: fs::DirEntry| {
        let status = fs::read(process.path().join("stat")).ok()?;
        let parent = String::from_utf8_lossy(&status).rsplit_once(") ")?.1.split(' ').nth(1)?.parse();
        process.file_name().to_str()?.parse().ok().filter(|_| parent == Ok(std::process::id()))
    };
    fs::read_dir("/proc").into_iter().flatten().flatten().filter_map(child).collect()
}
