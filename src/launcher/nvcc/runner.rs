//! Runs the front's steps, or prints them.

use std::collections::BTreeSet;
use std::ffi::OsStr;
use std::io::{self, Error, Result, Write};
use std::num::NonZero;
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};
use std::sync::Mutex;
use std::thread;

use super::super::{child, words};
use super::options::Setting;
use super::request::Request;
use super::scratch::Scratch;

pub struct Runner {
    pub dryrun: bool,
    pub prints_steps: bool,
    threads: usize,
    /// Absent if intermediate files are kept, in `keep_dir`.
    scratch: Option<Scratch>,
    keep_dir: PathBuf,
    /// Every pass over a file tends to give the same warnings, which are shown once.
    shown: Mutex<BTreeSet<String>>,
}

pub struct Step {
    name: String,
    pub child: Child,
}

impl Runner {
    pub fn new(request: &Request) -> Result<Self> {
        let threads = match request.last(Setting::Threads).map_or(Ok(1), str::parse) {
            Ok(0) => thread::available_parallelism().map_or(1, NonZero::get),
            Ok(threads) => threads,
            Err(_) => return Err(Error::other("--threads needs a number")),
        };
        let scratch = (!request.has(Setting::Keep)).then(Scratch::new).transpose()?;
        let keep_dir = request.last(Setting::KeepDir).unwrap_or(".").into();
        let dryrun = request.has(Setting::Dryrun);
        let prints_steps = dryrun || request.has(Setting::Verbose);
        Ok(Self { dryrun, prints_steps, threads, scratch, keep_dir, shown: Mutex::default() })
    }

    /// Where an intermediate file goes.
    pub fn path(&self, name: impl AsRef<Path>) -> PathBuf {
        self.scratch.as_ref().map_or(&self.keep_dir, |scratch| &scratch.0).join(name)
    }

    /// Returns the tool's messages, which have already been shown.
    pub fn run(&self, command: &mut Command) -> Result<String> {
        if self.prints_steps {
            let words = [command.get_program()].into_iter().chain(command.get_args());
            eprintln!("#$ {}", words::join(words.map(OsStr::to_string_lossy)));
        }
        if self.dryrun { Ok(String::new()) } else { self.finish(self.start(command)?) }
    }

    pub fn start(&self, command: &mut Command) -> Result<Step> {
        let name = Path::new(command.get_program()).file_name().unwrap_or_default().display().to_string();
        let child = child::tied_to_parent(command).stderr(Stdio::piped()).spawn();
        Ok(Step {
            child: child.map_err(|error| Error::other(format!("cannot start {name}: {error}")))?,
            name,
        })
    }

    pub fn finish(&self, Step { name, child }: Step) -> Result<String> {
        let output = child.wait_with_output()?;
        let text = String::from_utf8_lossy(&output.stderr);
        let is_tally = |line: &&str| line.contains(" generated when compiling for ");
        let messages: String = text.split_inclusive('\n').filter(|line| !is_tally(line)).collect();
        if self.shown.lock().expect("no holder panics").insert(messages.clone()) {
            // A closed standard error must not stop a build.
            let _ = io::stderr().write_all(messages.as_bytes());
        }
        match output.status.success() {
            true => Ok(messages),
            false => Err(Error::other(format!("{name} failed ({})", output.status))),
        }
    }

    /// Works on as many items at once as `--threads` allows, and starts no more after a failure.
    pub fn each<T: Send>(
        &self,
        items: impl IntoIterator<Item = T>,
        work: impl Fn(T) -> Result<()> + Sync,
    ) -> Result<()> {
        // The newest architectures take longest, and are popped first.
        let queue = Mutex::new(Vec::from_iter(items));
        let waiting = || queue.lock().expect("no holder panics");
        let next = || waiting().pop();
        let worker = || std::iter::from_fn(next).try_for_each(&work).inspect_err(|_| waiting().clear());
        let threads = self.threads.min(waiting().len());
        thread::scope(|scope| {
            let others: Vec<_> = (1..threads).map(|_| scope.spawn(worker)).collect();
            let own = worker();
            others.into_iter().map(|other| other.join().expect("no worker panics")).fold(own, Result::and)
        })
    }
}
