//! Ends every child and removes every unfinished file before a signal ends the driver.

use std::collections::BTreeMap;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};
use std::sync::{Mutex, MutexGuard};
use std::time::Duration;
use std::{fs, io, mem, ptr, thread};

use libc::{SIGHUP, SIGINT, SIGKILL, SIGQUIT, SIGTERM, c_int};
use signal_hook::iterator::Signals;

const PAUSE: Duration = Duration::from_millis(2);
/// How many pauses children get to clean up after themselves.
const GRACE: usize = 500;

static UNFINISHED: Mutex<Unfinished> = Mutex::new(Unfinished { scratch: None, outputs: BTreeMap::new() });

pub struct Unfinished {
    pub scratch: Option<PathBuf>,
    /// Each as it was before its tool started.
    outputs: BTreeMap<PathBuf, Option<Version>>,
}

/// Changes whenever a file is written or replaced.
type Version = (u64, u64, i64, i64);

/// Whoever starts a child or makes a file holds this. After a signal, nobody gets it again.
pub fn unfinished() -> MutexGuard<'static, Unfinished> {
    UNFINISHED.lock().expect("no holder panics")
}

impl Unfinished {
    pub fn begin(&mut self, output: Option<&Path>) {
        self.outputs.extend(output.map(|output| (output.to_owned(), version(output))));
    }

    pub fn finish(&mut self, output: Option<&Path>, is_whole: bool) {
        if let (Some((output, before)), false) =
            (output.and_then(|it| self.outputs.remove_entry(it)), is_whole)
        {
            discard(&output, before);
        }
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
        unfinished.outputs.iter().for_each(|(output, before)| discard(output, *before));
        let _ = unfinished.scratch.as_ref().map(fs::remove_dir_all);
        let _ = signal_hook::low_level::emulate_default_handler(signal);
    })?;
    Ok(())
}

/// Left in place, it would look up to date to the next build. A file that the tool never wrote
/// may be a source that was named by mistake.
fn discard(output: &Path, before: Option<Version>) {
    if version(output).is_some_and(|now| Some(now) != before) {
        let _ = fs::remove_file(output);
    }
}

fn version(path: &Path) -> Option<Version> {
    let file = path.symlink_metadata().ok().filter(fs::Metadata::is_file)?;
    Some((file.ino(), file.size(), file.ctime(), file.ctime_nsec()))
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
