//! Runs CMake's configure step, to say which line of the manifest adds a target that it lacks.

use std::collections::BTreeSet;
use std::ffi::OsString;
use std::io::{self, BufRead, BufReader, IsTerminal, Write};
use std::path::Path;
use std::process::{Child, Command, ExitCode, Stdio};

use cuclang_cc::toolchain::Settings;
use cuclang_cc::{exit_code, tied_to_parent};

use crate::base::error::Result;

pub fn configures(command: &[OsString]) -> bool {
    let other_modes = ["--build", "--install", "--workflow", "-E", "-P"];
    Path::new(&command[0]).ends_with("cmake")
        && !command.iter().any(|word| other_modes.iter().any(|it| word == it))
}

pub fn start(cmake: &mut Command) -> io::Result<Child> {
    // It would take the pipe to mean that nobody is watching.
    cmake.envs(io::stderr().is_terminal().then_some(("CLICOLOR_FORCE", "1")));
    tied_to_parent(cmake).stderr(Stdio::piped()).spawn()
}

/// Passes its messages on, and adds the notes if it fails.
pub fn follow(mut cmake: Child, toolchain: &Path) -> Result<ExitCode> {
    let mut targets = BTreeSet::new();
    for line in BufReader::new(cmake.stderr.take().expect("it was piped")).split(b'\n') {
        let line = line?;
        // A closed standard error must not stop CMake.
        let _ = io::stderr().write_all(&[&line[..], b"\n"].concat());
        let line = String::from_utf8_lossy(&line);
        let words = line.split(|c: char| !c.is_alphanumeric() && !"_:".contains(c));
        targets.extend(words.filter_map(|word| word.strip_prefix("CUDA::")).map(str::to_owned));
    }
    let status = cmake.wait()?;
    if let Some(settings) = Settings::read(toolchain).ok().filter(|_| !status.success()) {
        let note = |target: &String| settings.note_on_absent(target, &format!("CUDA::{target}"));
        let _ = io::stderr().write_all(targets.iter().filter_map(note).collect::<String>().as_bytes());
    }
    Ok(exit_code(status))
}
