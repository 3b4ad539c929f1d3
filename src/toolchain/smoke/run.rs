//! Runs one compiled program and reads its verdict.

use std::fs::Permissions;
use std::io::{self, Read, Seek};
use std::os::unix::fs::PermissionsExt;
use std::path::Path;
use std::process::{Command, Stdio};
use std::time::Duration;

use fs_err as fs;
use wait_timeout::ChildExt;

use super::Outcome;

/// Generous, since the driver may have to compile the program's PTX first.
const TIME_LIMIT: Duration = Duration::from_secs(120);
const MOST_OUTPUT: u64 = 4096;

pub fn run(program: &Path) -> Outcome {
    match failure(program).unwrap_or_else(|error| Some(format!("it could not be started: {error}"))) {
        None => Outcome::Passed,
        Some(reason) => Outcome::Failed { reason },
    }
}

fn failure(program: &Path) -> io::Result<Option<String>> {
    // CI artifacts lose their modes.
    if fs::metadata(program)?.permissions().mode() & 0o100 == 0 {
        fs::set_permissions(program, Permissions::from_mode(0o755))?;
    }
    let mut log = tempfile::tempfile()?;
    let mut child = Command::new(program)
        .stdin(Stdio::null())
        .stdout(log.try_clone()?)
        .stderr(log.try_clone()?)
        .spawn()?;
    let verdict = match child.wait_timeout(TIME_LIMIT)?.map(|status| (status.code(), status)) {
        Some((Some(0), _)) => return Ok(None),
        Some((Some(1), _)) => "it computed a wrong result".to_owned(),
        Some((Some(2), _)) => "a CUDA call failed".to_owned(),
        Some((Some(77), _)) => "it could not use the GPU".to_owned(),
        Some((_, status)) => format!("it ended with {status}"),
        None => {
            child.kill()?;
            child.wait()?;
            format!("it was still running after {} s", TIME_LIMIT.as_secs())
        }
    };
    let mut output = Vec::new();
    log.rewind()?;
    log.take(MOST_OUTPUT).read_to_end(&mut output)?;
    Ok(Some(format!("{verdict}\n{}", String::from_utf8_lossy(&output)).trim_end().to_owned()))
}
