//! Runs tools: many at once, with their messages in order, and with nothing left behind.

mod messages;
mod schedule;
mod signals;
mod slots;
mod tool;

use std::ffi::OsStr;
use std::fs::File;
use std::io::{self, Read, Seek};
use std::num::NonZero;
use std::os::unix::ffi::OsStrExt;
use std::os::unix::process::{CommandExt, ExitStatusExt};
use std::path::{Path, PathBuf};
use std::process::{Command, ExitStatus, Output, Stdio};
use std::sync::OnceLock;
use std::sync::atomic::{AtomicUsize, Ordering};

pub use messages::{Messages, say};
use rustix::fs::{MemfdFlags, memfd_create};
pub use schedule::Job;
use slots::Slots;
use tempfile::TempDir;
pub use tool::{Input, Tool};

use crate::error::{Error, Result, exit_code};
use crate::toolchain::Settings;
use crate::words;

/// Linux takes no longer word, and promises no more room for them all.
const LONGEST_COMMAND: usize = 128 << 10;

/// How the driver goes about its work, which changes nothing in the result.
#[derive(Debug, Default, PartialEq)]
pub struct Conduct {
    pub dryrun: bool,
    pub verbose: bool,
    pub keep: bool,
    pub keep_dir: PathBuf,
    pub threads: Option<NonZero<usize>>,
}

pub struct Runner<'a> {
    conduct: &'a Conduct,
    pub messages: Messages<'a>,
    slots: Slots,
    scratch: OnceLock<TempDir>,
    response_files: AtomicUsize,
}

impl<'a> Runner<'a> {
    pub fn new(conduct: &'a Conduct, settings: &'a Settings) -> Result<Self> {
        // First, while no other file is open that could be taken for the jobserver's.
        let slots = Slots::find(conduct.threads);
        signals::watch()?;
        let messages = Messages::new(settings);
        Ok(Self { conduct, messages, slots, scratch: OnceLock::new(), response_files: AtomicUsize::new(0) })
    }

    /// Where intermediate files go.
    pub fn intermediates(&self) -> Result<&Path> {
        if self.conduct.keep { Ok(&self.conduct.keep_dir) } else { self.scratch() }
    }

    /// A private folder, which is made when it is first needed.
    pub fn scratch(&self) -> Result<&Path> {
        let mut unfinished = signals::unfinished();
        if let Some(dir) = self.scratch.get() {
            return Ok(dir.path());
        }
        let dir = tempfile::Builder::new().prefix("cuclang-").tempdir();
        let dir = dir.map_err(|error| error!("cannot make a temporary folder: {error}"))?;
        unfinished.scratch = Some(dir.path().to_owned());
        Ok(self.scratch.get_or_init(|| dir).path())
    }

    /// Returns the tool's messages, which have already been shown.
    pub fn run(&self, tool: &Tool) -> Result<Vec<u8>> {
        let output = self.capture(tool)?;
        self.report(tool, output)
    }

    /// Shows what a tool said, and fails if it did.
    pub fn report(&self, tool: &Tool, Output { status, stderr, .. }: Output) -> Result<Vec<u8>> {
        self.messages.show(&stderr);
        match status.success() {
            true => Ok(stderr),
            false if status.signal().is_none() && !stderr.is_empty() => {
                Err(Error::Reported(exit_code(status)))
            }
            false => fail!("{} failed ({status})", tool.program.display()),
        }
    }

    pub fn capture(&self, tool: &Tool) -> Result<Output> {
        let mut command = self.command(tool)?;
        // Clang writes a word at a time, and a pipe would wake the driver for each.
        let mut log = File::from(memfd_create("messages", MemfdFlags::CLOEXEC).map_err(io::Error::from)?);
        command.stderr(log.try_clone()?).stdin(match &tool.input {
            Input::Nothing => Stdio::null(),
            Input::Inherited => Stdio::inherit(),
            Input::File(path) => fs_err::File::open(path)?.into_file().into(),
        });
        let child = {
            let mut unfinished = signals::unfinished();
            unfinished.begin(tool.output.as_deref());
            tied_to_parent(&mut command).spawn()
        };
        let status = child.and_then(|mut child| child.wait());
        signals::unfinished().finish(tool.output.as_deref(), status.as_ref().is_ok_and(ExitStatus::success));
        let status = status.map_err(|error| error!("cannot run {}: {error}", tool.program.display()))?;
        let mut stderr = Vec::new();
        log.rewind().and_then(|()| log.read_to_end(&mut stderr))?;
        Ok(Output { status, stdout: Vec::new(), stderr })
    }

    fn command(&self, tool: &Tool) -> Result<Command> {
        let mut command = tool.command();
        if tool.arguments.iter().map(|word| word.len() + size_of::<&OsStr>()).sum::<usize>() < LONGEST_COMMAND
        {
            command.args(&tool.arguments);
            return Ok(command);
        }
        let file =
            self.scratch()?.join(format!("{}.rsp", self.response_files.fetch_add(1, Ordering::Relaxed)));
        fs_err::write(&file, words::join(&tool.arguments).as_bytes())?;
        command.arg(word![tool.options_file.unwrap_or("@"), file]);
        Ok(command)
    }
}

/// The children of a driver that is killed outright, with no chance to end them, end too.
pub fn tied_to_parent(command: &mut Command) -> &mut Command {
    // SAFETY: prctl is a bare system call, and so is safe between fork and exec.
    unsafe {
        command.pre_exec(|| {
            libc::prctl(libc::PR_SET_PDEATHSIG, libc::SIGTERM);
            io::Result::Ok(())
        })
    }
}
