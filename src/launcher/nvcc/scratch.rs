//! The private folder for intermediate files, which is removed even after Ctrl-C.

use std::ffi::c_int;
use std::fs::{self, DirBuilder};
use std::io::{self, Error, PipeWriter, Read, Result, Write};
use std::os::unix::fs::DirBuilderExt;
use std::path::PathBuf;
use std::sync::OnceLock;
use std::time::{SystemTime, UNIX_EPOCH};
use std::{env, process, thread};

/// SIGHUP, SIGINT and SIGTERM.
const ENDING_SIGNALS: [c_int; 3] = [1, 2, 15];
const SIG_DFL: usize = 0;
const SIG_IGN: usize = 1;

static CAUGHT: OnceLock<PipeWriter> = OnceLock::new();

unsafe extern "C" {
    fn signal(number: c_int, handler: usize) -> usize;
    fn raise(number: c_int) -> c_int;
}

pub struct Scratch(pub PathBuf);

impl Scratch {
    pub fn new() -> Result<Self> {
        let nanos = SystemTime::now().duration_since(UNIX_EPOCH).unwrap_or_default().subsec_nanos();
        let dir = env::temp_dir().join(format!("nvcc-{}-{nanos}", process::id()));
        let created = DirBuilder::new().mode(0o700).create(&dir);
        created.map_err(|error| Error::other(format!("cannot create {}: {error}", dir.display())))?;
        let scratch = Self(dir.clone());
        drop_before_a_signal_ends_us(Self(dir))?;
        Ok(scratch)
    }
}

impl Drop for Scratch {
    fn drop(&mut self) {
        let _ = fs::remove_dir_all(&self.0);
    }
}

/// A handler may do next to nothing, so it only wakes a thread.
fn drop_before_a_signal_ends_us(scratch: Scratch) -> Result<()> {
    extern "C" fn forward(number: c_int) {
        let _ = CAUGHT.get().map(|mut pipe| pipe.write(&[number as u8]));
    }
    let (mut reader, writer) = io::pipe()?;
    CAUGHT.get_or_init(|| writer);
    thread::Builder::new().spawn(move || {
        let mut number = [0];
        reader.read_exact(&mut number).expect("the writer stays open");
        drop(scratch);
        // SAFETY: the default action replaces a handler of our own.
        unsafe {
            signal(number[0].into(), SIG_DFL);
            raise(number[0].into());
        }
    })?;
    for number in ENDING_SIGNALS {
        // SAFETY: the handler makes one `write` call. What `nohup` ignores stays ignored.
        unsafe {
            if signal(number, forward as extern "C" fn(c_int) as usize) == SIG_IGN {
                signal(number, SIG_IGN);
            }
        }
    }
    Ok(())
}
