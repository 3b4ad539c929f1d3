//! The steps that take many files: the device link, the host link and the archiver.

use std::ffi::OsString;
use std::fs;
use std::io::{Error, Result};
use std::path::{Path, PathBuf};
use std::process::Command;

use super::super::sm::Sm;
use super::options::{Phase, Setting, Tool};
use super::request::{Input, Kind};
use super::{DIALECT, Front};

/// The inputs once every source has been compiled.
#[derive(Default)]
pub struct Objects {
    /// Objects and libraries, among the linker's flags.
    for_host: Vec<OsString>,
    files: Vec<PathBuf>,
    device_only: Vec<PathBuf>,
}

impl Front<'_> {
    pub fn objects(&self) -> Result<Objects> {
        let mut objects = Objects::default();
        let mut units = self.units()?.into_iter();
        for input in &self.request.inputs {
            let file = match input {
                Input::LinkerFlag(flag) => {
                    objects.for_host.push(flag.into());
                    continue;
                }
                Input::File(file) => file,
            };
            let unit = units.next().expect("each file has a unit");
            let object = match unit.kind {
                Kind::Binary => file.into(),
                Kind::DeviceBinary => {
                    objects.device_only.push(file.into());
                    continue;
                }
                Kind::Ptx => {
                    objects.device_only.push(unit.path("fatbin"));
                    unit.fatbin(&unit.path("fatbin"))?;
                    continue;
                }
                Kind::Cuda | Kind::C | Kind::Cxx => {
                    unit.object(&unit.path("o"))?;
                    self.write_rule(&unit, &self.output("a.out"))?;
                    unit.path("o")
                }
            };
            objects.for_host.push(object.clone().into());
            objects.files.push(object);
        }
        Ok(objects)
    }

    pub fn link(&self, mut objects: Objects, output: &Path) -> Result<()> {
        if !self.request.has(Setting::NoDeviceLink) && self.nvlink(&objects)? {
            let registration = self.runner.path("a_dlink.o");
            self.register(&registration)?;
            objects.for_host.insert(0, registration.into());
        }
        let mut clang = self.tool("clang++");
        clang.args(DIALECT).args(self.request.flags_for(&[Tool::Clang, Tool::Host]));
        clang
            .arg("-Wl,--start-group")
            .args(objects.for_host)
            .args(self.library_flags())
            .arg("-Wl,--end-group");
        self.runner.run(clang.arg("-o").arg(output)).map(drop)
    }

    pub fn device_link(&self, objects: &Objects, phase: Phase, output: &Path) -> Result<()> {
        self.nvlink(objects)?;
        match phase {
            Phase::Cubin if self.runner.dryrun => Ok(()),
            Phase::Cubin => fs::copy(self.linked(self.only_machine_code()?.1), output).map(drop),
            Phase::Fatbin => self.runner.run(self.linked_fatbin().arg("--create").arg(output)).map(drop),
            _ => self.register(output),
        }
    }

    pub fn archive(&self, mut objects: Objects, output: &Path) -> Result<()> {
        if self.request.phases.contains(&Phase::DeviceLink) {
            let registration = self.runner.path("a_dlink.o");
            self.device_link(&objects, Phase::DeviceLink, &registration)?;
            objects.files.push(registration);
        }
        // Members of an earlier build would stay in it.
        if output.is_file() && !self.runner.dryrun {
            fs::remove_file(output)?;
        }
        let own = Some(self.root.join("bin/llvm-ar")).filter(|program| program.exists());
        let program = self.request.last(Setting::ArchiverProgram).map(PathBuf::from).or(own);
        let mut archiver = Command::new(program.unwrap_or("ar".into()));
        archiver.args(self.request.flags_for(&[Tool::Archiver])).arg("qcs").arg(output).args(objects.files);
        self.runner.run(&mut archiver).map(drop)
    }

    /// Links device code for each GPU, and says whether there was any.
    fn nvlink(&self, objects: &Objects) -> Result<bool> {
        let real = self.targets.real();
        self.runner.each(&real, |&sm| {
            let mut nvlink = self.tool("nvlink");
            nvlink
                .args(["-m64", &format!("--arch=sm_{sm}"), "--register-link-binaries"])
                .arg(self.registry(sm));
            nvlink.args(self.request.flags_for(&[Tool::Nvlink])).args(self.library_flags());
            nvlink
                .args(&objects.files)
                .args(&objects.device_only)
                .args(["-lcudadevrt", "-o"])
                .arg(self.linked(sm));
            // nvlink only warns, and the program would have no kernels for that GPU.
            if self.runner.run(&mut nvlink)?.contains("SM Arch") {
                return Err(Error::other(format!(
                    "an object has no device code for sm_{sm}; give the link the same -arch as the compile"
                )));
            }
            Ok(())
        })?;
        Ok(self.runner.dryrun || fs::read_to_string(self.first_registry())?.contains("DEFINE_REGISTER_FUNC"))
    }

    /// Compiles the toolkit's stub, which holds the linked code and hands it to the runtime.
    fn register(&self, output: &Path) -> Result<()> {
        let embedded = self.runner.path("a_dlink.fatbin.c");
        self.runner.run(self.linked_fatbin().arg("--embedded-fatbin").arg(&embedded))?;
        let include = |name: &str, file: PathBuf| {
            format!("-D{name}=\"{}\"", file.file_name().unwrap_or_default().display())
        };
        let mut clang = self.tool("clang++");
        clang.args(["-fPIC", "-w", "-D__NV_EXTRA_INITIALIZATION=", "-D__NV_EXTRA_FINALIZATION="]);
        clang.arg("-D__CUDA_INCLUDE_COMPILER_INTERNAL_HEADERS__").arg("-iquote").arg(self.runner.path(""));
        clang.args([
            include("FATBINFILE", embedded),
            include("REGISTERLINKBINARYFILE", self.first_registry()),
        ]);
        clang.args(["-c", "-x", "c++"]).arg(self.root.join("bin/crt/link.stub")).arg("-o").arg(output);
        self.runner.run(&mut clang).map(drop)
    }

    fn linked_fatbin(&self) -> Command {
        let mut fatbinary = self.fatbinary();
        let images = self.targets.real().into_iter().map(|sm| self.image_flag("elf", sm, &self.linked(sm)));
        fatbinary.arg("-link").args(images);
        fatbinary
    }

    fn linked(&self, sm: Sm) -> PathBuf {
        self.runner.path(format!("a_dlink.sm_{sm}.cubin"))
    }

    /// Where nvlink lists the objects that it linked.
    fn registry(&self, sm: Sm) -> PathBuf {
        self.runner.path(format!("a_dlink.sm_{sm}.reg.c"))
    }

    fn first_registry(&self) -> PathBuf {
        self.registry(*self.targets.real().first().expect("there is always a target"))
    }
}
