//! The files that cuclang adds, which make plain `clang++ kernel.cu` work.

use std::collections::BTreeSet;
use std::ops::RangeInclusive;

use cuclang_cc::Sm;
use cuclang_cc::toolchain::{self as driver, Settings};
use itertools::Itertools;

use super::plan::ASKED_PROGRAMS;
use super::{Compiler, Content, Plan, Tree, nvidia};
use crate::base::error::{Error, Result};
use crate::base::platform::Platform;
use crate::base::report;
use crate::base::version::Version;
use crate::compat::{self, Action, Fix, releases};
use crate::fetch::recipe::expand;
use crate::spec::arch::Arch;
use crate::spec::catalog::{Component, LIBRARIES, TOOLS};
use crate::spec::lock::{Locked, NVIDIAS_TOOLS, WHOLE_CUDA, WHOLE_LLVM};
use crate::spec::manifest::Sysroot;
use crate::store::folder::version;

pub const DESCRIPTION: &str = "share/cuclang/toolchain.json";
const DRIVER: &[u8] = include_bytes!(concat!(env!("OUT_DIR"), "/driver"));
/// For the other platform. Empty unless its Rust target was installed when cuclang was built.
const FOREIGN_DRIVER: &[u8] = include_bytes!(concat!(env!("OUT_DIR"), "/foreign-driver"));
/// Searched before clang's own headers.
const OVERLAY: &str = "share/cuclang/overlay";
/// Searched after all others.
const FALLBACK: &str = "share/cuclang/fallback";
const CMAKE_TOOLCHAIN: &str = "share/cuclang/toolchain.cmake";
const FORCED_HEADER: &str = "__clang_cuda_runtime_wrapper.h";
const HOST_DEFINES: &str = "include/crt/host_defines.h";
const PYTHON_MINORS: RangeInclusive<u32> = 8..=16;

pub fn add(tree: &mut Tree, plan: &Plan) -> Result<()> {
    let mut setup = Setup {
        compiler_tools: compiler_tools(tree, plan.locked)?,
        tree,
        plan,
        flags: Vec::new(),
        before: String::new(),
        after: String::new(),
        device_flags: Vec::new(),
        patched: BTreeSet::new(),
    };
    setup.toolkit_links()?;
    setup.sysroot_links()?;
    match plan.compiler {
        Compiler::Clang => setup.clang()?,
        Compiler::Nvidia => nvidia::add(setup.tree, plan)?,
    }
    setup.build_system_files()?;
    setup.programs_for_path()?;
    let description = serde_json::to_string_pretty(&plan.describe()).expect("a description is plain data");
    setup.text(DESCRIPTION, description + "\n")
}

struct Setup<'s, 'a> {
    tree: &'s mut Tree<'a>,
    plan: &'s Plan<'s>,
    compiler_tools: Version,
    flags: Vec<String>,
    before: String,
    after: String,
    device_flags: Vec<String>,
    /// The fixes that have edited a header.
    patched: BTreeSet<&'static str>,
}

impl Setup<'_, '_> {
    fn clang(&mut self) -> Result<()> {
        for fix in &self.plan.verdict.fixes {
            fix.actions.iter().try_for_each(|action| self.apply(fix, action))?;
            let patches = fix.actions.iter().any(|action| matches!(action, Action::Patch { .. }));
            if patches && !self.patched.contains(fix.name) && self.has_cuda_headers()? {
                report::status(
                    "Skipping",
                    format_args!(
                        "the fix `{}`: this CUDA's headers lack the text that it replaces",
                        fix.name
                    ),
                );
            }
        }
        self.driver()?;
        self.forced_header()?;
        self.configuration()
    }

    /// The other names by which build systems and conda packages look for CUDA's folders.
    fn toolkit_links(&mut self) -> Result<()> {
        let cuda = self.plan.locked.platform.cuda_target_dir();
        self.link("lib64", "lib")?;
        ["include", "lib", "nvvm"]
            .iter()
            .try_for_each(|name| self.link(&format!("{cuda}/{name}"), &format!("../../{name}")))
    }

    fn sysroot_links(&mut self) -> Result<()> {
        let sysroot = format!("{}/sysroot", self.plan.locked.platform.triple());
        self.link("sysroot", &sysroot)?;
        // From glibc 2.39 the package has a link there, which is not among the files that are kept.
        let path = format!("{sysroot}/usr/lib64");
        if self.tree.is_folder(&path) || self.tree.contains(&path) {
            return Ok(());
        }
        self.link(&path, "../lib64")
    }

    fn apply(&mut self, fix: &Fix, action: &Action) -> Result<()> {
        let explained = |text| format!("\n// {}: {}.\n{text}", fix.name, fix.reason);
        let (llvm, platform) = (self.plan.locked.llvm.major(), self.plan.locked.platform);
        match *action {
            Action::Before(text) => self.before += &explained(text),
            Action::After(text) => self.after += &explained(text),
            Action::Fallback { name, text } => self.text(&format!("{FALLBACK}/{name}"), explained(text))?,
            Action::Flag(flag) => self.flags.push(flag.to_owned()),
            Action::RaisePtx(cuda) => {
                self.flags.extend(compat::ptx_feature(cuda).map(|ptx| format!("--cuda-feature={ptx}")))
            }
            Action::Patch { paths, old, new } => {
                for path in paths.iter().map(|path| expand(path, llvm, platform)) {
                    let is_patched = self.tree.patch(&path, old, new)?;
                    // NVIDIA's headers differ from release to release, and their faults are loud.
                    if !is_patched && path.starts_with("lib/clang/") {
                        self.refuse_unless_unused(fix, &path)?;
                    }
                    self.patched.extend(is_patched.then_some(fix.name));
                }
            }
            Action::Expect { path, text } => {
                let path = expand(path, llvm, platform);
                if !self.tree.text(&path)?.is_some_and(|header| header.contains(text)) {
                    self.refuse_unless_unused(fix, &path)?;
                }
            }
            Action::RefuseUnknownAttributes => {
                let header = self.tree.text(HOST_DEFINES)?.unwrap_or_default();
                self.after += &compat::attributes::refuse_unknown(&header);
            }
            Action::DeviceFlag(flag) => self.device_flags.extend(flag.split(' ').map(String::from)),
            Action::InDriver => {}
            Action::AdaptFatbinary => {
                let real =
                    self.tree.files.remove("bin/fatbinary").ok_or_else(|| incomplete("bin/fatbinary"))?;
                self.tree.add(driver::REAL_FATBINARY, real.origin, real.content)?;
                self.link("bin/fatbinary", "clang")?;
            }
        }
        Ok(())
    }

    /// Clang's forced header brings in all that fixes apply to, wherever that has moved.
    fn has_cuda_headers(&self) -> Result<bool> {
        let path = format!("lib/clang/{}/include/{FORCED_HEADER}", self.plan.locked.llvm.major());
        Ok(self.tree.text(&path)?.is_some_and(|header| header.contains("#include")))
    }

    /// A header of clang's that was reworded, renamed or removed may still have the fault.
    fn refuse_unless_unused(&self, fix: &Fix, path: &str) -> Result<()> {
        if self.tree.contains(path) || self.has_cuda_headers()? {
            Err(unpatchable(fix, path))
        } else {
            Ok(())
        }
    }

    fn driver(&mut self) -> Result<()> {
        let Plan { request, locked, .. } = self.plan;
        let llvm = locked.llvm.major();
        if !self.tree.contains(driver::REAL_CLANG) {
            return Err(incomplete("clang"));
        }
        let key = self.plan.describe().key;
        // sccache tells compilers apart by their bytes.
        let bytes = [driver_for(locked.platform)?, key.as_bytes()].concat().into();
        self.tree.add_own("bin/clang", Content::Made { bytes, executable: true, placeholder: None })?;
        for name in ["clang++".into(), "clang-cpp".into(), format!("clang-{llvm}"), format!("clang++-{llvm}")]
        {
            self.link(&format!("bin/{name}"), "clang")?;
        }
        // `[packages]` may have brought NVIDIA's own.
        if !self.tree.contains("bin/nvcc") {
            self.link("bin/nvcc", "clang")?;
        }
        if !self.tree.contains("bin/clang-linker-wrapper") {
            self.flags.push("--no-offload-new-driver".into());
        }
        let absent = |table: &[Component], key: &str, present: &BTreeSet<&Component>| {
            let absent = table.iter().filter(|component| !present.contains(component));
            let advice = |component: &Component| format!("add \"{}\" to {key}", component.name);
            let headers = absent.flat_map(|component| {
                component.headers.iter().map(|header| ((*header).to_owned(), advice(component))).collect_vec()
            });
            headers.collect_vec()
        };
        let sm = |arch: &Arch| Sm { number: arch.number, suffix: arch.suffix() };
        let settings = Settings {
            cuda: self.compiler_tools.to_string(),
            archs: request.archs.iter().map(sm).collect(),
            possible_archs: self.plan.verdict.possible_archs.iter().map(sm).collect(),
            key,
            fixes: self.plan.verdict.fixes.iter().map(|fix| fix.name.into()).collect(),
            device_flags: self.device_flags.clone(),
            keeps_kernels_private: locked.cuda.series() >= releases::PRIVATE_KERNELS_SINCE,
            uses_system: request.sysroot == Sysroot::System,
            system_libstdcxx: releases::system_libstdcxx(request.glibc.series())
                .iter()
                .filter(|_| request.sysroot == Sysroot::Locked)
                .map(ToString::to_string)
                .collect(),
            absent_headers: [
                absent(LIBRARIES, "`libraries` under [cuda]", &request.libraries),
                absent(TOOLS, "`tools` under [llvm]", &request.tools),
            ]
            .concat(),
        };
        self.text(driver::SETTINGS, settings.to_string())?;
        self.text(driver::VOLATILE_HEADER, include_str!("volatile.h"))?;
        self.text(driver::STREAMS_SOURCE, include_str!("streams.cpp"))?;
        self.text(driver::LINK_SCRIPT, include_str!("link.ld"))
    }

    /// Clang forces this header into CUDA compiles and no others, so standing in for it fixes
    /// CUDA code, in clangd too, and leaves plain C and C++ alone.
    fn forced_header(&mut self) -> Result<()> {
        let parts = ["MAJOR", "MINOR", "BUILD"].iter().zip(self.compiler_tools.parts());
        let version =
            parts.map(|(part, number)| format!("#define __CUDACC_VER_{part}__ {number}\n")).join("");
        let api =
            ["MAJOR", "MINOR"].map(|part| format!("#define __CUDA_API_VER_{part}__ __CUDACC_VER_{part}__\n"));
        let version = version + &api.concat();
        let header = include_str!("forced_header.h")
            .replace("// VERSION\n", &version)
            .replace("// BEFORE\n", &self.before)
            .replace("// AFTER\n", &self.after);
        self.text(&format!("{OVERLAY}/{FORCED_HEADER}"), header)
    }

    fn configuration(&mut self) -> Result<()> {
        let locked = self.plan.locked;
        let triple = locked.platform.triple();
        let gcc = locked.libstdcxx().ok_or_else(|| incomplete("libstdc++"))?;
        let flags = [
            match self.plan.request.sysroot {
                Sysroot::Locked => format!(
                    "--sysroot=<CFGDIR>/../{triple}/sysroot\n--gcc-install-dir=<CFGDIR>/../lib/gcc/{triple}/{gcc}"
                ),
                Sysroot::System => "--sysroot=/".into(),
            },
            "--cuda-path=<CFGDIR>/..".into(),
            "-Wno-unknown-cuda-version".into(),
            format!("-isystem <CFGDIR>/../{OVERLAY}"),
            // After the user's own folders, so that theirs win.
            "-idirafter <CFGDIR>/../include".into(),
            format!("-idirafter <CFGDIR>/../{FALLBACK}"),
        ];
        if locked.vendor_archive(WHOLE_LLVM).is_some() {
            // The channel's clang is built with these defaults.
            self.flags.push(format!("--target={triple}"));
            self.flags
                .extend(["-stdlib=platform", "--rtlib=platform", "--unwindlib=platform"].map(String::from));
            self.flags.push("-fuse-ld=bfd".into());
            self.link(&format!("bin/{triple}-ld.bfd"), &format!("{triple}-ld"))?;
        }
        self.text("bin/clang.cfg", flags.iter().chain(&self.flags).join("\n") + "\n")?;
        self.link("bin/clang++.cfg", "clang.cfg")?;
        self.link("bin/clang-cpp.cfg", "clang.cfg")
    }

    fn build_system_files(&mut self) -> Result<()> {
        let archs = self.plan.request.archs.iter().map(|arch| arch.bare()).join(" ");
        let mut text = include_str!("toolchain.cmake").replace("@ARCHS@", &archs);
        for (variable, program) in self.plan.describe().compilers() {
            let own = format!("${{CUDAToolkit_ROOT}}/bin/{program}");
            let is_own = self.plan.compiler.has(program, self.plan.request.sysroot);
            text = text.replace(&format!("@{variable}@"), if is_own { &own } else { program });
        }
        self.text(CMAKE_TOOLCHAIN, text)?;
        // Debian's Python.h looks for its other half in /usr/include, which no compile searches.
        let triple = self.plan.locked.platform.triple();
        let multiarch = triple.replace("-conda", "");
        let searched = match self.plan.compiler {
            Compiler::Clang => FALLBACK.into(),
            Compiler::Nvidia => format!("{triple}/include"),
        };
        for minor in PYTHON_MINORS {
            let header = format!("{multiarch}/python3.{minor}/pyconfig.h");
            self.text(&format!("{searched}/{header}"), format!("#include \"/usr/include/{header}\"\n"))?;
        }
        Ok(())
    }

    /// What came only as a dependency must not hide the host's own Python, `curl` or `clear`.
    fn programs_for_path(&mut self) -> Result<()> {
        let unasked = self.plan.dependencies().collect_vec();
        let asked =
            self.tree.files.iter().filter(|(_, file)| !unasked.is_empty() && !unasked.contains(&file.origin));
        // Folders too, since NVIDIA's nvcc looks for `crt` beside the name that it is called by.
        let names = asked.filter_map(|(path, _)| path.strip_prefix("bin/")?.split('/').next());
        let names: BTreeSet<_> = names.map(str::to_owned).collect();
        names
            .iter()
            .try_for_each(|name| self.link(&format!("{ASKED_PROGRAMS}/{name}"), &format!("../bin/{name}")))
    }

    fn text(&mut self, path: &str, text: impl Into<String>) -> Result<()> {
        self.tree.add_own(path, Content::text(text))
    }

    fn link(&mut self, path: &str, target: &str) -> Result<()> {
        self.tree.add_own(path, Content::Link(target.to_owned()))
    }
}

/// The version that NVIDIA's nvcc would report.
fn compiler_tools(tree: &Tree, locked: &Locked) -> Result<Version> {
    if locked.vendor_archive(WHOLE_CUDA).is_none() {
        let archive = locked.vendor_archive(NVIDIAS_TOOLS).or(locked.archive("cuda-nvcc-tools"));
        return archive.ok_or_else(|| incomplete("ptxas"))?.version.parse();
    }
    // The fixes depend on the version, so the manifest's word is not enough.
    let checked = |path: &str, read: fn(&[u8]) -> Option<Version>| {
        let found = read(&tree.files.get(path).ok_or_else(|| incomplete(path))?.content.bytes()?);
        let told = found.as_ref().map_or("an unknown version".into(), Version::to_string);
        found.filter(|found| found.series() == locked.cuda.series()).ok_or_else(|| {
            Error::bad_request(format!("this CUDA's {path} is of {told}, not {}", locked.cuda))
                .hint("correct cuda.version")
        })
    };
    checked("include/cuda.h", version::of_cuda_header).and(checked("bin/ptxas", version::of_ptxas))
}

pub fn driver_for(platform: Platform) -> Result<&'static [u8]> {
    match platform {
        Platform::HOST => Ok(DRIVER),
        _ if !FOREIGN_DRIVER.is_empty() => Ok(FOREIGN_DRIVER),
        _ => Err(Error::new(format!("this build of cuclang cannot make toolchains for {platform}")).hint(
            concat!(
                "run `rustup target add ",
                env!("CUCLANG_FOREIGN_TARGET"),
                "`, and install cuclang again"
            ),
        )),
    }
}

fn unpatchable(fix: &Fix, path: &str) -> Error {
    Error::bad_request(format!("the fix `{}` does not fit this LLVM's {path}", fix.name))
        .because(format_args!("without it, {}", fix.reason))
        .hint(format!(
            "choose another LLVM; if this one has fixed that itself, pass --without-fix {}",
            fix.name
        ))
}

fn incomplete(what: &str) -> Error {
    Error::new(format!("the locked archives hold no {what}")).hint("run `cuclang lock --update`")
}
