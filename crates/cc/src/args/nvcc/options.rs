//! Every option that nvcc documents, and what becomes of it.

use std::ffi::OsStr;

use Effect::{Choice, Forward, Harmless, Make, Number, Pass, Refused, Set, SetAmong, Try, Warned};
use Takes::{Another, Definitions, List, Nothing, One, Words};

use crate::args::Scope::{
    self, Archiver, Both, Device, Fatbinary, Host, HostCompiler, Linker, Nvlink, Ptxas,
};
use crate::args::{Goal, Headers, Invocation, Runtime};
use crate::error::Result;

pub struct Spec {
    /// Written after `--`.
    pub long: &'static str,
    /// Written after `-`.
    pub short: &'static str,
    pub takes: Takes,
    pub effect: Effect,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Takes {
    Nothing,
    /// The last one given counts.
    One,
    /// One more each time.
    Another,
    /// Values with commas between.
    List,
    /// A list whose values keep their double quotes.
    Definitions,
    /// A list whose values nvcc hands to a shell, which splits them again.
    Words,
}

/// Options for tools. `{}` stands for the value.
pub type Flags = &'static [(Scope, &'static str)];

pub enum Effect {
    Pass(Flags),
    Number(Flags),
    /// The flags for each value that the option allows.
    Choice(&'static [(&'static str, Flags)]),
    Make(Goal),
    Set(fn(&mut Invocation, &OsStr)),
    SetAmong(&'static [&'static str], fn(&mut Invocation, &str)),
    Try(fn(&mut Invocation, &OsStr) -> Result<()>),
    /// Its value is a file of more options.
    Include,
    /// Its value is for the host compiler.
    HostCompiler,
    /// Where unknown options go.
    Forward(Scope),
    /// Why it changes nothing in what a program computes.
    Harmless(&'static str),
    /// The program is the same without it, but may be slower or harder to debug.
    Warned(&'static str),
    Refused(&'static str),
}

/// These take effect first and in this order, so that more particular options override them.
pub const FIRST: [&str; 7] = ["x", "std", "use_fast_math", "Ofc", "lineinfo", "G", "dopt"];
/// These override whatever else is given.
pub const LAST: [&str; 4] = ["dlto", "lto", "MMD", "MM"];

pub const CONFLICTS: &[[&str; 2]] = &[
    ["dc", "dw"],
    ["dc", "rdc=false"],
    ["dw", "rdc=true"],
    ["lib", "link"],
    ["lib", "run"],
    ["dlink", "nodlink"],
    ["dlink", "cudart=none"],
];

/// What sccache adds when it preprocesses.
pub const SCCACHES: [&str; 4] = ["-P", "-fminimize-whitespace", "-frewrite-includes", "-fcolor-diagnostics"];

/// Short names that can have their value joined on, as in `-lm`.
pub const JOINED: [&str; 9] = ["I", "D", "U", "L", "l", "O", "t", "x", "isystem"];

/// Spellings that clang has too. On clang's command line they keep clang's meaning.
#[rustfmt::skip]
pub const CLANGS_OWN: &[&str] = &[
    "--compile", "--debug", "--define-macro", "--help", "--optimize", "--preprocess", "--profile", "--save-temps",
    "--shared", "--std", "--undefine-macro", "--verbose", "--version", "-D", "-E", "-I", "-L", "-M", "-MD", "-MF",
    "-MM", "-MMD", "-MP", "-MT", "-O", "-U", "-V", "-Werror", "-Wno-deprecated-declarations", "-Wreorder",
    "-Xlinker", "-c", "-e", "-frandom-seed", "-ftemplate-backtrace-limit", "-ftemplate-depth", "-g", "-h",
    "-include", "-isystem", "-l", "-lib", "-link", "-lto", "-ltoir", "-m", "-m64", "-o", "-pg", "-r", "-save-temps", "-shared", "-std", "-t", "-time",
    "-v", "-w", "-x",
];

const NO_LTO: &str = "clang has no link-time optimisation in NVIDIA's format";
const NO_SCRIPTS: Effect = Refused("the driver writes no linker scripts");
const NO_PARTIAL_LINK: Effect = Refused("use `ld -r` on the objects");
const NO_NUMBERS: Effect = Harmless("nvcc's message numbers mean nothing to clang");
const WINDOWS_ONLY: Effect = Harmless("it is for Windows");
const ONLY_TUNES: Effect = Harmless("it only tunes NVIDIA's optimiser");
const ONLY_STRICTER: Effect = Harmless("it only makes nvcc refuse more code");
const TRUTH: &[&str] = &["true", "false"];

const fn option(long: &'static str, short: &'static str, takes: Takes, effect: Effect) -> Spec {
    Spec { long, short, takes, effect }
}

fn make_object(invocation: &mut Invocation, relocatable: bool) {
    invocation.goals.insert(Goal::Object);
    invocation.relocatable = relocatable;
}

fn make_dependencies(invocation: &mut Invocation, headers: Headers) {
    invocation.goals.insert(Goal::Dependencies);
    invocation.dependencies.wanted = Some(headers);
}

fn link_time_optimise(invocation: &mut Invocation, _: &OsStr) {
    invocation.relocatable = true;
    invocation.warnings.push(format!("-dlto gives ordinary relocatable code: {NO_LTO}"));
}

fn set_threads(invocation: &mut Invocation, value: &OsStr) -> Result<()> {
    let count: usize = value.to_string_lossy().parse().map_err(|_| error!("--threads needs a number"))?;
    invocation.conduct.threads = count.try_into().ok();
    Ok(())
}

fn text(value: &OsStr) -> String {
    value.to_string_lossy().into_owned()
}

#[rustfmt::skip]
pub const OPTIONS: &[Spec] = &[
    // Phases
    option("compile", "c", Nothing, Make(Goal::Object)),
    option("cubin", "cubin", Nothing, Make(Goal::Cubin)),
    option("cuda", "cuda", Nothing, Refused("clang makes no C++ source from CUDA")),
    option("device-c", "dc", Nothing, Set(|to, _| make_object(to, true))),
    option("device-link", "dlink", Nothing, Make(Goal::DeviceLink)),
    option("device-w", "dw", Nothing, Set(|to, _| make_object(to, false))),
    option("fatbin", "fatbin", Nothing, Make(Goal::Fatbin)),
    option("generate-dependencies", "M", Nothing, Set(|to, _| make_dependencies(to, Headers::All))),
    option("generate-nonsystem-dependencies", "MM", Nothing, Set(|to, _| make_dependencies(to, Headers::Users))),
    option("help", "h", Nothing, Make(Goal::Help)),
    option("lib", "lib", Nothing, Make(Goal::Library)),
    option("link", "link", Nothing, Make(Goal::Link)),
    option("list-gpu-arch", "arch-ls", Nothing, Make(Goal::ListArchs)),
    option("list-gpu-code", "code-ls", Nothing, Make(Goal::ListCodes)),
    option("ltoir", "ltoir", Nothing, Refused(NO_LTO)),
    option("optix-ir", "optix-ir", Nothing, Refused("clang cannot write OptiX IR; use -ptx")),
    option("preprocess", "E", Nothing, Make(Goal::Preprocess)),
    option("ptx", "ptx", Nothing, Make(Goal::Ptx)),
    option("run", "run", Nothing, Make(Goal::Run)),
    option("version", "V", Nothing, Make(Goal::Version)),

    // Files and paths
    option("archiver-binary", "arbin", One, Set(|to, path| to.programs.archiver = Some(path.into()))),
    option("compiler-bindir", "ccbin", One, Set(|to, path| to.programs.host_compiler = Some(path.into()))),
    option("cudadevrt", "cudadevrt", One, SetAmong(&["none", "static"], |to, kind| to.link.without_device_runtime = kind == "none")),
    option("cudart", "cudart", One, SetAmong(&["none", "shared", "static"], |to, kind| to.link.runtime = match kind {
        "none" => Runtime::None,
        "shared" => Runtime::Shared,
        _ => Runtime::Static,
    })),
    option("define-macro", "D", Definitions, Pass(&[(Both, "-D{}")])),
    option("dependency-output", "MF", One, Set(|to, path| to.dependencies.file = Some(path.into()))),
    option("dependency-target-name", "MT", One, Set(|to, name| to.dependencies.targets.push(name.into()))),
    option("generate-dependencies-with-compile", "MD", Nothing, Set(|to, _| to.dependencies.wanted = Some(Headers::All))),
    option("generate-dependency-targets", "MP", Nothing, Set(|to, _| to.dependencies.phony_targets = true)),
    option("generate-nonsystem-dependencies-with-compile", "MMD", Nothing, Set(|to, _| to.dependencies.wanted = Some(Headers::Users))),
    option("include-path", "I", List, Pass(&[(Both, "-I{}")])),
    option("libdevice-directory", "ldir", One, Refused("the toolchain has its own libdevice")),
    option("library", "l", List, Pass(&[(Linker, "-l{}")])),
    option("library-path", "L", List, Pass(&[(Linker, "-L{}")])),
    option("objdir-as-tempdir", "objtemp", Nothing, Harmless("no object names a temporary file")),
    option("options-file", "optf", List, Effect::Include),
    option("output-directory", "odir", One, Set(|to, path| to.output_dir = path.into())),
    option("output-file", "o", One, Set(|to, path| to.output = Some(path.into()))),
    option("pre-include", "include", List, Pass(&[(Both, "-include {}")])),
    option("system-include", "isystem", List, Pass(&[(Both, "-isystem{}")])),
    option("target-directory", "target-dir", One, Refused("a toolchain has one target; see host.platforms")),
    option("undefine-macro", "U", List, Pass(&[(Both, "-U{}")])),

    // The language
    option("default-stream", "default-stream", One, Choice(&[
        ("legacy", &[]),
        ("null", &[]),
        ("per-thread", &[(Both, "-DCUDA_API_PER_THREAD_DEFAULT_STREAM=1")]),
    ])),
    option("device-entity-has-hidden-visibility", "device-entity-has-hidden-visibility", One, SetAmong(TRUTH, |to, value| to.symbols.hidden = Some(value == "true"))),
    option("expt-extended-lambda", "expt-extended-lambda", Nothing, Pass(&[(Both, "-D__CUDACC_EXTENDED_LAMBDA__")])),
    option("expt-relaxed-constexpr", "expt-relaxed-constexpr", Nothing, Pass(&[(Both, "-D__CUDACC_RELAXED_CONSTEXPR__")])),
    option("extended-lambda", "extended-lambda", Nothing, Pass(&[(Both, "-D__CUDACC_EXTENDED_LAMBDA__")])),
    option("ftemplate-backtrace-limit", "ftemplate-backtrace-limit", One, Number(&[(Both, "-ftemplate-backtrace-limit={}")])),
    option("ftemplate-depth", "ftemplate-depth", One, Number(&[(Both, "-ftemplate-depth={}")])),
    option("m64", "m64", Nothing, Harmless("all code is 64-bit")),
    option("machine", "m", One, Choice(&[("64", &[])])),
    option("no-exceptions", "noeh", Nothing, Pass(&[(Both, "-fno-exceptions")])),
    option("no-host-device-initializer-list", "nohdinitlist", Nothing, ONLY_STRICTER),
    option("no-host-device-move-forward", "nohdmoveforward", Nothing, ONLY_STRICTER),
    option("restrict", "restrict", Nothing, Warned("clang trusts only pointers that are marked __restrict__")),
    option("static-global-template-stub", "static-global-template-stub", One, SetAmong(TRUTH, |to, value| to.symbols.static_template_stubs = Some(value == "true"))),
    option("std", "std", One, Pass(&[(Both, "-std={}")])),
    option("x", "x", One, SetAmong(&["cu", "cuda", "c++", "c"], |to, name| to.language = Some(name.into()))),

    // Host code
    option("allow-unsupported-compiler", "allow-unsupported-compiler", Nothing, Harmless("the toolchain has one host compiler")),
    option("augment-host-linker-script", "aug-hls", Nothing, NO_SCRIPTS),
    option("debug", "g", Nothing, Pass(&[(Host, "-g")])),
    option("host-relocatable-link", "r", Nothing, NO_PARTIAL_LINK),
    option("host-linker-script", "hls", One, NO_SCRIPTS),
    option("no-align-double", "no-align-double", Nothing, Harmless("it is for 32-bit hosts")),
    option("optimize", "O", One, Number(&[(Host, "-O{}")])),
    option("profile", "pg", Nothing, Pass(&[(Host, "-pg")])),
    option("qpp-config", "qpp-config", One, Refused("it is for QNX")),
    option("relocatable-link", "r", Nothing, NO_PARTIAL_LINK),
    option("shared", "shared", Nothing, Pass(&[(Linker, "-shared")])),

    // Device code
    option("Ofast-compile", "Ofc", One, Choice(&[
        ("0", &[]),
        ("min", &[(Device, "-O2")]),
        ("mid", &[(Device, "-O1")]),
        ("max", &[(Device, "-O1"), (Device, "-ffp-contract=off"), (Ptxas, "-O0")]),
    ])),
    option("compile-as-tools-patch", "astoolspatch", Nothing, Refused("it needs NVIDIA's compiler")),
    option("compress-mode", "compress-mode", One, Pass(&[(Fatbinary, "--compress-mode={}")])),
    option("device-debug", "G", Nothing, Pass(&[
        (Both, "-D__CUDACC_DEBUG__"), (Device, "-g"), (Device, "-O0"), (Device, "-ffp-contract=off"),
        (Nvlink, "-g"), (Fatbinary, "-g"),
    ])),
    option("device-stack-protector", "device-stack-protector", One, Try(|_, value| match value == "false" {
        true => Ok(()),
        false => fail!("--device-stack-protector is not supported: clang puts no canaries in device code"),
    })),
    option("dlink-time-opt", "dlto", Nothing, Set(link_time_optimise)),
    option("dopt", "dopt", One, Choice(&[("on", &[(Device, "-O3"), (Device, "-ffp-contract=fast"), (Both, "-U__CUDACC_DEBUG__")])])),
    option("entries", "e", List, Pass(&[(Ptxas, "--entry={}")])),
    option("extensible-whole-program", "ewp", Nothing, Refused("use -rdc=true")),
    option("extra-device-vectorization", "extra-device-vectorization", Nothing, ONLY_TUNES),
    option("fdevice-sanitize", "fdevice-sanitize", One, Refused("it needs NVIDIA's compiler; compute-sanitizer works without it")),
    option("fdevice-syntax-only", "fdevice-syntax-only", Nothing, Refused("use clang++ -fsyntax-only")),
    option("fmad", "fmad", One, Choice(&[
        ("true", &[]),
        ("false", &[(Device, "-ffp-contract=off"), (Ptxas, "--fmad=false")]),
    ])),
    option("frandom-seed", "frandom-seed", One, Set(|to, seed| to.symbols.seed = Some(seed.into()))),
    option("ftz", "ftz", One, Choice(&[
        ("true", &[(Both, "-fgpu-flush-denormals-to-zero")]),
        ("false", &[(Both, "-fno-gpu-flush-denormals-to-zero")]),
    ])),
    option("gen-opt-lto", "gen-opt-lto", Nothing, Refused(NO_LTO)),
    option("generate-code", "gencode", Another, Set(|to, value| to.gpus.gencodes.push(text(value)))),
    option("generate-line-info", "lineinfo", Nothing, Pass(&[(Device, "-gline-directives-only")])),
    option("gpu-architecture", "arch", One, Set(|to, value| to.gpus.arch = Some(text(value)))),
    option("gpu-code", "code", List, Set(|to, value| to.gpus.codes.push(text(value)))),
    option("jump-table-density", "jtd", One, ONLY_TUNES),
    option("keep-device-functions", "keep-device-functions", Nothing, Set(|to, _| to.symbols.keeps_device_functions = true)),
    option("lto", "lto", Nothing, Set(link_time_optimise)),
    option("maxrregcount", "maxrregcount", One, Number(&[(Ptxas, "--maxrregcount={}")])),
    option("no-compress", "no-compress", Nothing, Pass(&[(Fatbinary, "--compress=false")])),
    option("no-device-link", "nodlink", Nothing, Set(|to, _| to.link.without_device_link = true)),
    option("prec-div", "prec-div", One, Choice(&[
        ("true", &[(Device, "-mllvm=-nvptx-prec-divf32=2")]),
        ("false", &[(Device, "-mllvm=-nvptx-prec-divf32=1")]),
    ])),
    option("prec-sqrt", "prec-sqrt", One, Choice(&[
        ("true", &[(Device, "-mllvm=-nvptx-prec-sqrtf32=1")]),
        ("false", &[(Device, "-mllvm=-nvptx-prec-sqrtf32=0")]),
    ])),
    option("relocatable-device-code", "rdc", One, SetAmong(TRUTH, |to, value| to.relocatable = value == "true")),
    option("relocatable-ptx", "reloc-ptx", Nothing, Refused("a device link by the driver keeps no PTX")),
    option("resource-usage", "res-usage", Nothing, Pass(&[(Ptxas, "-v"), (Nvlink, "-v")])),
    option("skip-ptx-semantics-check", "skip-ptx-semantics-check", Nothing, Harmless("it only leaves out a check")),
    option("source-in-ptx", "src-in-ptx", Nothing, Warned("clang puts no source text in PTX")),
    // Not -ffast-math, which would also assume that no value is NaN or infinite.
    option("use_fast_math", "use_fast_math", Nothing, Pass(&[
        (Both, "-fgpu-flush-denormals-to-zero"), (Both, "-fgpu-approx-transcendentals"),
        (Device, "-mllvm=-nvptx-prec-divf32=0"), (Device, "-mllvm=-nvptx-prec-sqrtf32=0"),
    ])),

    // Options for other tools
    option("archive-options", "Xarchive", Words, Pass(&[(Archiver, "{}")])),
    option("cicc-options", "Xcicc", Words, Refused("NVIDIA's device compiler is not used")),
    option("compiler-options", "Xcompiler", Words, Effect::HostCompiler),
    option("cudafe-options", "Xcudafe", Words, NO_NUMBERS),
    option("fatbin-options", "Xfatbin", Words, Pass(&[(Fatbinary, "{}")])),
    option("forward-unknown-opts", "forward-unknown-opts", Nothing, Forward(HostCompiler)),
    option("forward-unknown-to-host-compiler", "forward-unknown-to-host-compiler", Nothing, Forward(HostCompiler)),
    option("forward-unknown-to-host-linker", "forward-unknown-to-host-linker", Nothing, Forward(Linker)),
    option("linker-options", "Xlinker", Words, Pass(&[(Linker, "-Xlinker {}")])),
    option("nvlink-options", "Xnvlink", Words, Pass(&[(Nvlink, "{}")])),
    option("ptxas-options", "Xptxas", Words, Pass(&[(Ptxas, "{}")])),

    // Diagnostics
    option("Wdefault-stream-launch", "Wdefault-stream-launch", Nothing, Warned("clang has no such warning")),
    option("Werror", "Werror", List, Choice(&[
        ("all-warnings", &[(Both, "-Werror"), (Device, "-Wno-switch"), (Ptxas, "--warning-as-error")]),
        ("cross-execution-space-call", &[]),
        ("default-stream-launch", &[]),
        ("deprecated-declarations", &[(Both, "-Werror=deprecated-declarations")]),
        ("ext-lambda-captures-this", &[]),
        ("missing-launch-bounds", &[]),
        ("reorder", &[(Both, "-Werror=reorder")]),
    ])),
    option("Wext-lambda-captures-this", "Wext-lambda-captures-this", Nothing, Warned("clang has no such warning")),
    option("Wmissing-launch-bounds", "Wmissing-launch-bounds", Nothing, Warned("clang has no such warning")),
    option("Wno-deprecated-declarations", "Wno-deprecated-declarations", Nothing, Pass(&[(Both, "-Wno-deprecated-declarations")])),
    option("Wno-deprecated-gpu-targets", "Wno-deprecated-gpu-targets", Nothing, Harmless("clang has no such warning")),
    option("Wreorder", "Wreorder", Nothing, Pass(&[(Both, "-Wreorder")])),
    option("brief-diagnostics", "brief-diag", One, Choice(&[("true", &[(Both, "-fno-caret-diagnostics")]), ("false", &[])])),
    option("diag-error", "diag-error", List, NO_NUMBERS),
    option("diag-suppress", "diag-suppress", List, NO_NUMBERS),
    option("diag-warn", "diag-warn", List, NO_NUMBERS),
    option("disable-warnings", "w", Nothing, Pass(&[(Both, "-w"), (Ptxas, "-w")])),
    option("display-error-number", "err-no", Nothing, NO_NUMBERS),
    option("no-display-error-number", "no-err-no", Nothing, NO_NUMBERS),
    option("optimization-info", "opt-info", List, Choice(&[("inline", &[(Device, "-Rpass=inline")])])),

    // The driver itself
    option("clean-targets", "clean", Nothing, Refused("the driver deletes no files")),
    option("dependency-drive-prefix", "ddp", One, WINDOWS_ONLY),
    option("dont-use-profile", "noprof", Nothing, Harmless("the driver reads no profile")),
    option("drive-prefix", "dp", One, WINDOWS_ONLY),
    option("dryrun", "dryrun", Nothing, Set(|to, _| to.conduct.dryrun = true)),
    option("fdevice-time-trace", "fdevice-time-trace", One, Refused("use clang++ -ftime-trace")),
    option("force-cl-env-setup", "force-cl-env-setup", Nothing, WINDOWS_ONLY),
    option("input-drive-prefix", "idp", One, WINDOWS_ONLY),
    option("jobserver", "jobserver", Nothing, Harmless("the driver always uses a jobserver that it finds")),
    option("keep", "keep", Nothing, Set(|to, _| to.conduct.keep = true)),
    option("keep-dir", "keep-dir", One, Set(|to, path| to.conduct.keep_dir = path.into())),
    option("run-args", "run-args", Words, Set(|to, word| to.run_arguments.push(word.into()))),
    option("save-temps", "save-temps", Nothing, Set(|to, _| to.conduct.keep = true)),
    option("split-compile", "split-compile", One, ONLY_TUNES),
    option("split-compile-extended", "split-compile-extended", One, ONLY_TUNES),
    option("threads", "t", One, Try(set_threads)),
    option("time", "time", One, Refused("the driver keeps no table of times")),
    option("use-local-env", "use-local-env", Nothing, WINDOWS_ONLY),
    option("verbose", "v", Nothing, Set(|to, _| to.conduct.verbose = true)),
    option("verbose2", "v2", Nothing, Set(|to, _| to.conduct.verbose = true)),
];
