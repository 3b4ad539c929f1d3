//! The steps that take all files: the host link and the archiver.

use std::io::{self, IsTerminal};
use std::path::{Path, PathBuf};
use std::process::Command;

use super::{Action, Build, Plan};
use crate::args::{Argument, Driver, File, Goal, Kind, Runtime, Scope};
use crate::error::{Error, Result, exit_code};
use crate::exec::{Input, Tool, tied_to_parent};
use crate::policy::{self, link};
use crate::words::Words;

/// A file of the command line, and what it was compiled to.
pub type Made<'a> = (&'a File, PathBuf);

impl<'a> Plan<'a> {
    pub(super) fn link(&mut self) -> Result<()> {
        let build = self.build;
        let invocation = build.invocation;
        let mut made = Vec::new();
        for unit in &build.units {
            made.extend(self.compile(unit)?.map(|path| (unit.file, path)));
        }
        if invocation.goal() == Goal::Library {
            return self.archive(&made);
        }
        let inputs = link::inputs(invocation, &build.toolchain.root);
        if invocation.asks_for(Goal::DeviceLink) {
            return self.device_link_alone(&made, &inputs);
        }
        // A partial link is finished by a later one.
        if invocation.has_flag(&["-r", "--emit-static-lib"]) {
            self.add(
                self.everything(),
                Action::Delegate(build.clang_as_typed(Words::new(), &made, Words::new())),
            );
            return Ok(());
        }
        let registration = Words::from_iter(self.device_link_if_needed(&made, &inputs)?.map(Into::into));
        if invocation.is_nvcc() {
            return self.link_through_clang(registration, &made);
        }
        let (before, mut after) = link::flags(invocation, &build.toolchain.root, &inputs);
        if invocation.driver == Driver::Cxx && link::may_share_libstdcxx(invocation) {
            after.splice(0..0, self.share_libstdcxx()?);
        }
        let before = [link::for_linker(registration), before].concat();
        self.add(self.everything(), Action::Delegate(build.clang_as_typed(before, &made, after)));
        Ok(())
    }

    /// Leaves to clang's driver the files that have no device code.
    pub(super) fn compile_other_files(&mut self) {
        let build = self.build;
        if !build.invocation.is_nvcc() && build.invocation.files().any(|file| file.kind != Kind::Cuda) {
            self.add(
                self.everything(),
                Action::Delegate(build.clang_as_typed(Words::new(), &[], Words::new())),
            );
        }
    }

    /// CMake links with whichever program nvcc says that it links with, so that must be the driver.
    fn link_through_clang(&mut self, registration: Words, made: &[Made]) -> Result<()> {
        let build = self.build;
        let (invocation, program) = (build.invocation, build.output("a.out"));
        let runtime = match invocation.link.runtime {
            Runtime::Static => "-cudart=static",
            Runtime::Shared => "-cudart=shared",
            Runtime::None => "-cudart=none",
        };
        let device_runtime = invocation.link.without_device_runtime.then_some("-cudadevrt=none");
        let clang =
            Tool::new(build.toolchain.program("clang++")).args(["-nodlink", runtime]).args(device_runtime);
        let clang = clang.args(["-Wl,--start-group"]).args(registration).args(build.arguments(made));
        // CMake reads here which runtime a link by another compiler needs.
        let libraries = link::runtime_libraries(invocation).map(|name| format!("-l{name}"));
        let clang = clang
            .args(link::library_folders(&build.toolchain.root))
            .args(libraries)
            .args(["-Wl,--end-group"]);
        let linked = self.run(self.everything(), clang.writing("-o", &program));
        if invocation.goal() == Goal::Run {
            let run = |tool: &Tool| match tied_to_parent(Command::new(&tool.program).args(&tool.arguments))
                .status()?
            {
                status if status.success() => Ok(()),
                status => Err(Error::Reported(exit_code(status))),
            };
            let tool = Tool::new(Path::new(".").join(program)).args(&invocation.run_arguments);
            self.add([linked], Action::Tend(tool, Box::new(run)));
        }
        Ok(())
    }

    fn archive(&mut self, made: &[Made]) -> Result<()> {
        let build = self.build;
        let (invocation, output) = (build.invocation, build.output("a.a"));
        let own = Some(build.toolchain.program("llvm-ar")).filter(|program| program.exists());
        let archiver = Tool::new(invocation.programs.archiver.clone().or(own).unwrap_or("ar".into()));
        let members = invocation.files().filter_map(|file| linked_as(file, made));
        let archiver = archiver
            .lead(["qcs"])
            .args(invocation.flags(&[Scope::Archiver]))
            .writing("--", &output)
            .args(members);
        let run = move |archiver: &Tool| {
            // Members of an earlier build would stay in it.
            if output.is_file() {
                fs_err::remove_file(output)?;
            }
            build.runner.run(archiver).map(drop)
        };
        self.add(self.everything(), Action::Tend(archiver, Box::new(run)));
        Ok(())
    }
}

impl Build<'_> {
    fn clang_as_typed(&self, before: Words, made: &[Made], after: Words) -> Tool {
        let quietly = |words: Words| match words.is_empty() {
            true => words,
            false => {
                [words!["--start-no-unused-arguments"], words, words!["--end-no-unused-arguments"]].concat()
            }
        };
        let invocation = self.invocation;
        let mut clang = self.toolchain.clang(invocation.driver);
        clang = clang.args(io::stderr().is_terminal().then_some("-fcolor-diagnostics"));
        // The options may have been for the sources that the driver has compiled.
        clang =
            clang.args((invocation.is_for_nvcc || !self.units.is_empty()).then_some("-Qunused-arguments"));
        clang = clang.args(policy::LENIENCE.iter().filter(|_| invocation.is_for_nvcc));
        clang = clang.args(quietly(
            self.project_dependencies()
                .flat_map(|it| words!["-Xclang", word!["-fdepfile-entry=", it]])
                .collect(),
        ));
        clang = clang.args(quietly(before)).args(self.arguments(made)).args(quietly(after));
        clang.input = Input::Inherited;
        match &invocation.output {
            Some(output) => clang.writing("-o", output),
            None => clang,
        }
    }

    /// The command line for clang, with objects in the place of the files that the driver compiles.
    fn arguments(&self, made: &[Made]) -> Words {
        let (mut words, mut language) = (Words::new(), None);
        for argument in &self.invocation.arguments {
            match argument {
                Argument::Option(scope, option) if scope.reaches_host_clang() => {
                    words.extend_from_slice(option)
                }
                Argument::Option(..) => {}
                // Clang would look for the object even when it only prints its jobs.
                Argument::File(file) if self.units.iter().any(|unit| std::ptr::eq(unit.file, file)) => words
                    .extend(link::for_linker(linked_as(file, made).into_iter().map(Into::into).collect())),
                Argument::File(file) => {
                    if language != file.language.as_ref() {
                        language = file.language.as_ref();
                        words.extend(words!["-x", language.cloned().unwrap_or("none".into())]);
                    }
                    let looks_like_option =
                        file.path.as_os_str().len() > 1 && file.path.to_string_lossy().starts_with('-');
                    words.push(Path::new(if looks_like_option { "." } else { "" }).join(&file.path).into());
                }
            }
        }
        words
    }
}

/// What the host's linker takes for a file.
fn linked_as<'m>(file: &'m File, made: &'m [Made]) -> Option<&'m Path> {
    match file.kind {
        Kind::Binary => Some(&file.path),
        Kind::Ptx | Kind::DeviceBinary => None,
        _ => made.iter().find(|(source, _)| std::ptr::eq(*source, file)).map(|(_, object)| &**object),
    }
}
