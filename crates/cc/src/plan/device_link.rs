//! Links relocatable device code, and makes the object that registers the result.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use super::compile::image;
use super::link::Made;
use super::relocatable::Survey;
use super::{Action, Id, Plan};
use crate::args::{Driver, Goal, Kind, Runtime, Scope};
use crate::error::Result;
use crate::exec::Tool;
use crate::policy::link::library_folders;
use crate::sm::Sm;

struct Linked {
    steps: Vec<Id>,
    cubins: Vec<(Sm, PathBuf)>,
    /// Where nvlink lists the objects that it linked.
    registry: PathBuf,
}

impl Plan<'_> {
    /// Any object may hold relocatable device code. Returns the object that the host's link then needs too.
    pub(super) fn device_link_if_needed(
        &mut self,
        made: &[Made],
        inputs: &[PathBuf],
    ) -> Result<Option<PathBuf>> {
        let invocation = self.build.invocation;
        if invocation.link.without_device_link || invocation.link.runtime == Runtime::None {
            return Ok(None);
        }
        let survey = Survey::of(inputs);
        let is_new = invocation.relocatable && invocation.has_cuda_source() && invocation.only.is_none();
        if !is_new && !survey.needs_link() {
            return Ok(None);
        }
        let object = self.build.intermediate("a_dlink.o")?;
        let linked = self.nvlink(made, survey)?;
        self.register(&linked, &object)?;
        Ok(Some(object))
    }

    pub(super) fn device_link_alone(&mut self, made: &[Made], inputs: &[PathBuf]) -> Result<()> {
        let build = self.build;
        let linked = self.nvlink(made, Survey::of(inputs))?;
        match (build.invocation.goal(), &linked.cubins[..]) {
            (Goal::Cubin, [(_, cubin)]) => {
                let (cubin, output) = (cubin.clone(), build.output("a_dlink.cubin"));
                self.task(
                    linked.steps,
                    "Copy the linked code",
                    || Ok(fs_err::copy(cubin, output).map(drop)?),
                );
            }
            (Goal::Cubin, _) => fail!("one cubin file needs exactly one real architecture"),
            (Goal::Fatbin, _) => drop(self.pack(&linked, "--create", &build.output("a_dlink.fatbin"))),
            _ => self.register(&linked, &build.output("a_dlink.o"))?,
        }
        Ok(())
    }

    fn nvlink(&mut self, made: &[Made], survey: Survey) -> Result<Linked> {
        let build = self.build;
        let invocation = build.invocation;
        let follows_objects =
            !invocation.gpus.are_named() && made.iter().all(|(file, _)| file.kind != Kind::Cuda);
        let archs: BTreeSet<_> = match survey.archs {
            archs if follows_objects && !archs.is_empty() => archs,
            _ => build.policy.targets.real(),
        };
        let compiled =
            made.iter().filter(|(file, _)| !matches!(file.kind, Kind::C | Kind::Host)).map(|(_, path)| path);
        // nvlink must be given some file, even if none has anything for it.
        let runtime = build.toolchain.root.join("lib/libcudadevrt.a");
        let mut files: Vec<_> = compiled.chain(&survey.files).collect();
        files.extend(files.is_empty().then_some(&runtime));
        let mut linked = Linked { steps: Vec::new(), cubins: Vec::new(), registry: PathBuf::new() };
        let compiles = self.everything();
        for sm in archs {
            let cubin = build.intermediate(format!("a_dlink.sm_{sm}.cubin"))?;
            linked.registry = cubin.with_extension("reg.c");
            let nvlink = build.nvidias("nvlink").args([
                "-m64",
                &format!("--arch=sm_{sm}"),
                "--register-link-binaries",
            ]);
            let nvlink = nvlink.args([&linked.registry]).args(invocation.flags(&[Scope::Nvlink]));
            let nvlink = nvlink.args(library_folders(&build.toolchain.root)).args(&files);
            let nvlink = nvlink.args((!invocation.link.without_device_runtime).then_some("-lcudadevrt"));
            // nvlink only warns, and the program would have no kernels for that GPU.
            let run = move |nvlink: &Tool| match memchr::memmem::find(&build.runner.run(nvlink)?, b"SM Arch")
            {
                Some(_) => fail!(
                    "an object has no device code for sm_{sm}; give the link the same -arch as the compile"
                ),
                None => Ok(()),
            };
            linked
                .steps
                .push(self.add(compiles.clone(), Action::Tend(nvlink.writing("-o", &cubin), Box::new(run))));
            linked.cubins.push((sm, cubin));
        }
        Ok(linked)
    }

    fn pack(&mut self, linked: &Linked, option: &str, output: &Path) -> Id {
        let images = linked.cubins.iter().map(|(sm, cubin)| image("elf", *sm, cubin));
        self.run(
            linked.steps.clone(),
            self.build.fatbinary().args(["-link"]).args(images).writing(option, output),
        )
    }

    /// Compiles the toolkit's stub, which holds the linked code and hands it to the runtime.
    fn register(&mut self, linked: &Linked, output: &Path) -> Result<()> {
        let build = self.build;
        let embedded = build.intermediate("a_dlink.fatbin.c")?;
        let packed = self.pack(linked, "--embedded-fatbin", &embedded);
        let include =
            |name: &str, file: &Path| word!["-D", name, "=\"", file.file_name().unwrap_or_default(), "\""];
        let clang = build.toolchain.clang(Driver::Cxx).args(words![
            "-fPIC",
            "-w",
            "-D__NV_EXTRA_INITIALIZATION=",
            "-D__NV_EXTRA_FINALIZATION=",
            "-D__CUDA_INCLUDE_COMPILER_INTERNAL_HEADERS__",
            include("FATBINFILE", &embedded),
            include("REGISTERLINKBINARYFILE", &linked.registry),
            "-iquote",
            build.intermediate(".")?,
            "-c",
            "-xc++",
            build.toolchain.program("crt/link.stub"),
        ]);
        self.run([packed], clang.writing("-o", output));
        Ok(())
    }
}
