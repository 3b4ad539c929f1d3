//! Compiles a suite into a folder that another machine can run.

use std::io;
use std::path::{Path, PathBuf};
use std::process::Command;

use fs_err as fs;
use itertools::Itertools;
use serde::{Deserialize, Serialize};

use super::program::{Program, Suite};
use crate::base::error::{Error, Result};
use crate::base::parallel;
use crate::base::rel_path::RelPath;
use crate::base::report;
use crate::spec::manifest::Sysroot;
use crate::toolchain::Toolchain;
use crate::toolchain::tree::Description;

const RECORD: &str = "smoke.json";
/// Enough of a compiler's output to show the first errors.
const MOST_LINES: usize = 30;

#[derive(Serialize, Deserialize)]
pub struct Build {
    #[serde(skip)]
    pub dir: PathBuf,
    pub toolchain: Description,
    pub programs: Vec<Built>,
}

#[derive(Serialize, Deserialize)]
pub struct Built {
    pub name: RelPath,
    /// Why it did not compile, if it did not.
    pub failure: Option<String>,
}

impl Build {
    pub fn compile(toolchain: &Toolchain, suite: &Suite, flags: &[String], dir: &Path) -> Result<Self> {
        fs::create_dir_all(dir)?;
        let dir = fs::canonicalize(dir)?;
        let strictness: &[&str] = if suite.strict { &["-Wall", "-Werror"] } else { &[] };
        let flags =
            ["-O2"].iter().chain(strictness).copied().chain(flags.iter().map(String::as_str)).collect_vec();
        let programs = parallel::try_map(&suite.programs, parallel::cores(), |program| {
            report::status("Compiling", &program.name);
            let failure = compile(toolchain, program, &flags, &dir.join(&program.name))?;
            Ok(Built { name: program.name.clone(), failure })
        })?;
        let build = Self { dir, toolchain: toolchain.description.clone(), programs };
        fs::write(
            build.dir.join(RECORD),
            serde_json::to_vec_pretty(&build).expect("a record is plain data"),
        )?;
        Ok(build)
    }

    pub fn read(dir: &Path) -> Result<Self> {
        let read = || -> io::Result<Self> {
            Ok(Self { dir: fs::canonicalize(dir)?, ..serde_json::from_slice(&fs::read(dir.join(RECORD))?)? })
        };
        let unusable = |cause: String| {
            Error::bad_request(format!("{} holds no smoke programs", dir.display()))
                .because(cause)
                .hint("make them with `cuclang smoke --emit DIR`, and copy the whole folder")
        };
        match read() {
            Ok(build) if build.programs.is_empty() => Err(unusable(format!("{RECORD} lists none"))),
            build => build.map_err(|error| unusable(error.to_string())),
        }
    }
}

/// Compiles and links in separate steps, as build systems do. Returns the reason if that fails.
fn compile(
    toolchain: &Toolchain,
    program: &Program,
    flags: &[&str],
    output: &Path,
) -> Result<Option<String>> {
    let scratch = tempfile::tempdir()?;
    let header_log = scratch.path().join("headers");
    let clang = || Command::new(toolchain.program("clang++"));
    let (libraries, own_flags): (Vec<_>, Vec<_>) =
        program.flags.iter().partition(|flag| flag.starts_with("-l"));
    let mut steps = Vec::new();
    let mut link = clang();
    for (number, source) in program.sources.iter().enumerate() {
        let object = scratch.path().join(format!("{number}.o"));
        let mut step = clang();
        step.env("CC_PRINT_HEADERS", "1").env("CC_PRINT_HEADERS_FILE", &header_log);
        step.args(flags).args(&own_flags).arg("-c").arg(source).arg("-o").arg(&object);
        steps.push(step);
        link.arg(object);
    }
    link.args(flags).args(&own_flags).args(libraries).args(["-Qunused-arguments", "-s", "-o"]).arg(output);
    for mut step in steps.into_iter().chain([link]) {
        let result = step
            .output()
            .map_err(|error| Error::from(error).context("could not start the toolchain's clang++"))?;
        if !result.status.success() {
            let diagnostics = String::from_utf8_lossy(&result.stderr);
            return Ok(Some(format!(
                "it does not compile:\n{}",
                diagnostics.lines().take(MOST_LINES).join("\n")
            )));
        }
    }
    if toolchain.description.sysroot == Sysroot::System {
        return Ok(None);
    }
    // A project's own folder may be links into a shared one.
    let allowed = [fs::canonicalize(toolchain.root.join("nvvm/.."))?, program.dir.clone()];
    let stray = host_header(&fs::read_to_string(header_log)?, &allowed);
    Ok(stray.map(|header| format!("it read a header of the host, {}; is CPATH set?", header.display())))
}

/// The log has a path a line, with `\` and `"` escaped.
fn host_header(log: &str, allowed: &[PathBuf]) -> Option<PathBuf> {
    let paths = log.lines().unique().map(|line| line.replace("\\\"", "\"").replace("\\\\", "\\"));
    let mut real = paths.map(|path| Path::new(&path).canonicalize().unwrap_or(path.into()));
    real.find(|header| !allowed.iter().any(|dir| header.starts_with(dir)))
}
