//! The compiler driver, by both of its names.

mod agreement;
mod compdb;
mod dialect;
mod headers;
mod inputs;
mod nvcc;
mod options;
mod processes;
mod staleness;

use std::path::PathBuf;
use std::process::Command;

use super::{COMPONENTS, LINKS_ARE_NO_CHANGE, project};
use crate::support::{Finish, Finished, Project};

const COMPILERS: [&str; 2] = ["nvcc", "clang++"];
const KERNEL: &str = "__global__ void k(int* p) { p[2] = p[0] + p[1]; }\n";

/// A folder with `a.cu`, and a shell that has the toolchain and the build tools.
struct Bench {
    project: Project,
    root: PathBuf,
}

impl Bench {
    fn new() -> Self {
        let project = project(COMPONENTS);
        project.write("a.cu", KERNEL);
        Self { root: project.prefix(), project }
    }

    /// It has nothing of `cuclang run`'s environment but the programs.
    fn command(&self, script: &str) -> Command {
        let mut shell = self.project.bare("/bin/bash");
        shell.args(["-ec", script]).env("HOME", &self.project.dir).envs([LINKS_ARE_NO_CHANGE]);
        shell.env("PATH", format!("{}/bin:/usr/bin:/bin", self.root.display()));
        shell
    }

    fn shell(&self, script: &str) -> Finished {
        self.command(script).finish()
    }

    #[track_caller]
    fn output(&self, script: &str) -> String {
        self.shell(script).succeeds().stdout
    }
}
