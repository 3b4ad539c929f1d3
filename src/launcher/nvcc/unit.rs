//! Compiles one source file as nvcc does: a pass for each virtual architecture, ptxas for each real
//! one, and a host pass that embeds the results.

use std::fs::{self, File};
use std::hash::{DefaultHasher, Hash, Hasher};
use std::io::{self, Error, IsTerminal, Result, Write};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use super::super::sm::{Sm, arch_list_flags};
use super::options::{Setting, Tool};
use super::request::Kind;
use super::{DIALECT, Front, dependencies, module_id};

pub struct Unit<'a> {
    front: &'a Front<'a>,
    pub kind: Kind,
    source: PathBuf,
    /// What its intermediate files are named after.
    stem: String,
    /// Clang names static kernels and variables after this, so all passes must share it.
    identity: u64,
}

/// A device pass for one virtual architecture, or with none, the host pass.
type Pass = Option<Sm>;

impl<'a> Unit<'a> {
    pub fn new(front: &'a Front, file: &str, stem: String) -> Result<Self> {
        let mut source = PathBuf::from(file);
        if file == "-" {
            // Each pass reads it anew.
            source = front.runner.path("stdin");
            io::copy(&mut io::stdin(), &mut File::create(&source)?)?;
        }
        let mut hasher = DefaultHasher::new();
        let flags: Vec<_> = front.request.flags_for(&[Tool::Clang]).collect();
        (file, fs::read(&source).ok(), flags, front.request.last(Setting::Output)).hash(&mut hasher);
        Ok(Self { front, kind: front.request.kind(file)?, source, stem, identity: hasher.finish() })
    }

    pub fn object(&self, output: &Path) -> Result<()> {
        let Front { request, runner, .. } = self.front;
        let mut host = self.clang(None)?;
        host.args(self.dependency_flags(None)).args(["-c", "-o"]).arg(output);
        let fatbin = self.path("fatbin");
        let embed = ["-Xclang", "-fcuda-include-gpubinary", "-Xclang"];
        if self.kind != Kind::Cuda {
            runner.run(&mut host)?;
        } else if runner.prints_steps {
            self.fatbin(&fatbin)?;
            runner.run(host.args(embed).arg(&fatbin))?;
        } else {
            // The host pass needs the device code only at its end, so it runs alongside and waits.
            let mut step = runner.start(host.args(embed).arg("/dev/stdin").stdin(Stdio::piped()))?;
            let mut pipe = step.child.stdin.take().expect("it was asked for");
            let image = match self.fatbin(&fatbin).and_then(|()| fs::read(&fatbin)) {
                Ok(image) => image,
                Err(error) => {
                    step.child.kill()?;
                    step.child.wait_with_output()?;
                    discard(output);
                    return Err(error);
                }
            };
            // A file with no device code is never read, and its warnings may fill their pipe first.
            std::thread::spawn(move || pipe.write_all(&image));
            runner.finish(step)?;
        }
        if self.kind == Kind::Cuda && request.is_relocatable() && !runner.dryrun {
            module_id::make_unique(output).inspect_err(|_| discard(output))?;
        }
        Ok(())
    }

    pub fn ptx(&self, from: Sm, output: &Path) -> Result<()> {
        if self.kind != Kind::Cuda {
            return Err(Error::other(format!("{} is not CUDA source", self.source.display())));
        }
        let mut clang = self.clang(Some(from))?;
        clang.args(self.dependency_flags(Some(from))).args(["-S", "-o"]).arg(output);
        self.front.runner.run(&mut clang).map(drop)
    }

    pub fn cubin(&self, from: Sm, to: Sm, output: &Path) -> Result<()> {
        self.ptxas(&self.kept_ptx(from)?, format!("sm_{to}"), output)
    }

    pub fn fatbin(&self, output: &Path) -> Result<()> {
        let Front { runner, targets, request, .. } = self.front;
        let cubin = |from: Sm, to: Sm| self.path(&format!("compute_{from}.sm_{to}.cubin"));
        runner.each(&targets.0, |(&from, images)| {
            let ptx = self.kept_ptx(from)?;
            if images.machine_code.is_empty() {
                // Only a check, without which a fault would show when the driver loads the PTX.
                self.ptxas(&ptx, format!("compute_{from}"), &cubin(from, from))?;
            }
            images
                .machine_code
                .iter()
                .try_for_each(|&to| self.ptxas(&ptx, format!("sm_{to}"), &cubin(from, to)))
        })?;
        let mut fatbinary = self.front.fatbinary();
        fatbinary.arg("--create").arg(output).args(request.is_relocatable().then_some("--device-c"));
        // The driver compiles embedded PTX with these.
        let ptxas_flags = request.flags_for(&[Tool::Ptxas]).chain(request.is_relocatable().then_some("-c"));
        fatbinary.arg(format!("--cmdline={} ", ptxas_flags.collect::<Vec<_>>().join(" ")));
        for (&from, images) in &targets.0 {
            let machine_code = images.machine_code.iter().map(|&to| ("elf", to, cubin(from, to)));
            for (kind, sm, file) in machine_code.chain(images.ptx.then(|| ("ptx", from, self.ptx_path(from))))
            {
                fatbinary.arg(self.front.image_flag(kind, sm, &file));
            }
        }
        runner.run(&mut fatbinary).map(drop)
    }

    /// nvcc prints one pass. The others follow here, switched off, so that a compiler cache
    /// notices a change that only they see.
    pub fn preprocessed(&self) -> Result<Vec<u8>> {
        let mut text = Vec::new();
        for (number, pass) in self.passes().enumerate() {
            let output = self.pass_path(pass, "ii");
            let mut clang = self.clang(pass)?;
            self.front.runner.run(clang.args(self.dependency_flags(pass)).args(["-E", "-o"]).arg(&output))?;
            let (before, after) = if number == 0 { ("", "") } else { ("#if 0\n", "#endif\n") };
            if !self.front.runner.dryrun {
                text.extend([before.as_bytes(), &fs::read(output)?, after.as_bytes()].concat());
            }
        }
        Ok(text)
    }

    /// `flag` is `-M` or `-MM`.
    pub fn scan(&self, flag: &str) -> Result<()> {
        self.front.runner.each(self.passes(), |pass| {
            self.front
                .runner
                .run(self.clang(pass)?.args([flag, "-MF"]).arg(self.pass_path(pass, "d")))
                .map(drop)
        })
    }

    /// One rule with every file that any pass so far has read.
    pub fn rule(&self, output: &Path) -> Result<String> {
        let request = &self.front.request;
        let lists = self.passes().map(|pass| self.pass_path(pass, "d")).filter(|list| list.exists());
        let lists: Vec<_> = lists.map(fs::read_to_string).collect::<Result<_>>()?;
        let target = request.last(Setting::DependencyTarget).map(str::to_owned);
        let target = target.unwrap_or_else(|| dependencies::escape(&output.to_string_lossy()));
        Ok(dependencies::merge(&target, &lists, request.has(Setting::PhonyTargets)))
    }

    pub fn path(&self, extension: &str) -> PathBuf {
        self.front.runner.path(format!("{}.{extension}", self.stem))
    }

    fn passes(&self) -> impl Iterator<Item = Pass> {
        let device = self.front.targets.0.keys().filter(|_| self.kind == Kind::Cuda);
        device.copied().map(Some).chain([None])
    }

    fn pass_path(&self, pass: Pass, extension: &str) -> PathBuf {
        self.path(&pass.map_or(format!("host.{extension}"), |sm| format!("compute_{sm}.{extension}")))
    }

    fn ptx_path(&self, from: Sm) -> PathBuf {
        if self.kind == Kind::Ptx { self.source.clone() } else { self.pass_path(Some(from), "ptx") }
    }

    fn kept_ptx(&self, from: Sm) -> Result<PathBuf> {
        let ptx = self.ptx_path(from);
        if self.kind != Kind::Ptx {
            self.ptx(from, &ptx)?;
        }
        Ok(ptx)
    }

    fn dependency_flags(&self, pass: Pass) -> Vec<PathBuf> {
        let flag = self.front.request.dependency_flag();
        flag.map_or(Vec::new(), |flag| vec![flag.into(), "-MF".into(), self.pass_path(pass, "d")])
    }

    fn ptxas(&self, ptx: &Path, arch: String, output: &Path) -> Result<()> {
        let Front { request, runner, .. } = self.front;
        let mut ptxas = self.front.tool("ptxas");
        ptxas.args(["-m64", &format!("-arch={arch}")]).args(request.is_relocatable().then_some("-c"));
        runner.run(ptxas.args(request.flags_for(&[Tool::Ptxas])).arg(ptx).arg("-o").arg(output)).map(drop)
    }

    fn clang(&self, pass: Pass) -> Result<Command> {
        let Front { request, targets, .. } = self.front;
        let language = self.kind.language();
        let language =
            language.ok_or_else(|| Error::other(format!("{} is not source", self.source.display())))?;
        let mut clang = self.front.tool(self.kind.compiler());
        clang.args(DIALECT).args(io::stderr().is_terminal().then_some("-fcolor-diagnostics"));
        if self.kind == Kind::Cuda {
            let arch = pass.as_ref().or(targets.0.keys().next_back()).expect("there is always a target");
            clang.args(if pass.is_some() {
                &["--cuda-device-only", "-O3"][..]
            } else {
                &["--cuda-host-only"]
            });
            clang.args(["--no-offload-new-driver", &format!("--offload-arch=sm_{arch}")]);
            clang.arg(format!("-cuid={:x}", self.identity)).args(arch_list_flags(targets.0.keys()));
            if request.is_relocatable() {
                clang.args(["-fgpu-rdc", "-D__CUDACC_RDC__"]);
            }
            // CMake knows nvcc by this macro. Any other code would take it to mean nvcc's dialect.
            clang.args(self.source.ends_with("CMakeCUDACompilerId.cu").then_some("-D__NVCC__"));
        }
        clang.args(request.compile_flags(self.kind, if pass.is_some() { Tool::Device } else { Tool::Host }));
        // nvlink cannot look inside bitcode.
        clang.args(request.is_relocatable().then_some("-fno-lto"));
        clang.args(["-x", language]).arg(&self.source);
        Ok(clang)
    }
}

/// Left in place, it would look up to date to the next build.
fn discard(output: &Path) {
    if output.is_file() {
        let _ = fs::remove_file(output);
    }
}
