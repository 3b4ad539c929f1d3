//! Every option that nvcc documents, and what becomes of it.

use Effect::{Choice, Harmless, Pass, Refused, Set, Stop, Warned};
use Takes::{List, Nothing, One, Words};
use Tool::{Archiver, Clang, Device, Fatbinary, Host, Linker, Nvlink, Ptxas};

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
    One,
    /// Values with commas between.
    List,
    /// A list whose values nvcc hands to a shell, which splits them again.
    Words,
}

/// Flags for tools. `{}` stands for the option's value.
pub type Flags = &'static [(Tool, &'static str)];

pub enum Effect {
    Pass(Flags),
    /// The flags for each value that the option allows.
    Choice(&'static [(&'static str, Flags)]),
    Stop(Phase),
    Set(Setting),
    /// It changes nothing in what a program computes, or clang does the same unasked.
    Harmless,
    /// The program is the same without it, but may be slower or harder to debug.
    Warned(&'static str),
    Refused(&'static str),
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Tool {
    /// Clang, for host and device alike.
    Clang,
    Host,
    Device,
    Ptxas,
    Fatbinary,
    Nvlink,
    Linker,
    Archiver,
}

/// Of several, the first in this order decides what is made.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Phase {
    Help,
    Version,
    ListArchs,
    ListCodes,
    Dependencies,
    UserDependencies,
    Preprocess,
    Ptx,
    Cubin,
    Fatbin,
    Library,
    DeviceLink,
    Object,
    Run,
    Link,
}

/// What the front acts on itself.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Setting {
    Arch,
    ArchiverProgram,
    Code,
    DependencyFile,
    DependencyTarget,
    Dryrun,
    ForwardUnknown,
    Gencode,
    HostCompiler,
    HostFlag,
    Keep,
    KeepDir,
    Language,
    NoDeviceLink,
    Output,
    OutputDir,
    PhonyTargets,
    Relocatable,
    RunArgument,
    Threads,
    Verbose,
    WithDependencies,
    WithUserDependencies,
}

pub const OPTIONS_FILE: &str = "optf";

/// Options that stand for others.
pub const SHORTHANDS: &[(&str, &[&str])] = &[("dc", &["-rdc=true", "-c"]), ("dw", &["-rdc=false", "-c"])];

/// These take effect first and in this order, so that more particular options override them.
pub const BROAD: [&str; 3] = ["use_fast_math", "lineinfo", "G"];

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
const NO_PARTIAL_LINK: Effect = Refused("use `ld -r` on the objects");
const NO_NUMBERS: Effect = Harmless;
const WINDOWS_ONLY: Effect = Harmless;
const EITHER: Effect = Choice(&[("true", &[]), ("false", &[])]);

const fn option(long: &'static str, short: &'static str, takes: Takes, effect: Effect) -> Spec {
    Spec { long, short, takes, effect }
}

#[rustfmt::skip]
pub const OPTIONS: &[Spec] = &[
    // Phases
    option("compile", "c", Nothing, Stop(Phase::Object)),
    option("cubin", "cubin", Nothing, Stop(Phase::Cubin)),
    option("cuda", "cuda", Nothing, Refused("clang makes no C++ source from CUDA")),
    option("device-c", "dc", Nothing, Stop(Phase::Object)),
    option("device-link", "dlink", Nothing, Stop(Phase::DeviceLink)),
    option("device-w", "dw", Nothing, Stop(Phase::Object)),
    option("fatbin", "fatbin", Nothing, Stop(Phase::Fatbin)),
    option("generate-dependencies", "M", Nothing, Stop(Phase::Dependencies)),
    option("generate-nonsystem-dependencies", "MM", Nothing, Stop(Phase::UserDependencies)),
    option("help", "h", Nothing, Stop(Phase::Help)),
    option("lib", "lib", Nothing, Stop(Phase::Library)),
    option("link", "link", Nothing, Stop(Phase::Link)),
    option("list-gpu-arch", "arch-ls", Nothing, Stop(Phase::ListArchs)),
    option("list-gpu-code", "code-ls", Nothing, Stop(Phase::ListCodes)),
    option("ltoir", "ltoir", Nothing, Refused(NO_LTO)),
    option("optix-ir", "optix-ir", Nothing, Refused("clang cannot write OptiX IR; use -ptx")),
    option("preprocess", "E", Nothing, Stop(Phase::Preprocess)),
    option("ptx", "ptx", Nothing, Stop(Phase::Ptx)),
    option("run", "run", Nothing, Stop(Phase::Run)),
    option("version", "V", Nothing, Stop(Phase::Version)),

    // Files and paths
    option("archiver-binary", "arbin", One, Set(Setting::ArchiverProgram)),
    option("compiler-bindir", "ccbin", One, Set(Setting::HostCompiler)),
    option("cudadevrt", "cudadevrt", One, Choice(&[("none", &[]), ("static", &[])])),
    option("cudart", "cudart", One, Choice(&[("none", &[]), ("static", &[]), ("shared", &[(Linker, "-lcudart")])])),
    option("define-macro", "D", List, Pass(&[(Clang, "-D{}")])),
    option("dependency-output", "MF", One, Set(Setting::DependencyFile)),
    option("dependency-target-name", "MT", One, Set(Setting::DependencyTarget)),
    option("generate-dependencies-with-compile", "MD", Nothing, Set(Setting::WithDependencies)),
    option("generate-dependency-targets", "MP", Nothing, Set(Setting::PhonyTargets)),
    option("generate-nonsystem-dependencies-with-compile", "MMD", Nothing, Set(Setting::WithUserDependencies)),
    option("include-path", "I", List, Pass(&[(Clang, "-I{}")])),
    option("libdevice-directory", "ldir", One, Refused("the toolchain has its own libdevice")),
    option("library", "l", List, Pass(&[(Linker, "-l{}"), (Nvlink, "-l{}")])),
    option("library-path", "L", List, Pass(&[(Linker, "-L{}"), (Nvlink, "-L{}")])),
    option("objdir-as-tempdir", "objtemp", Nothing, Harmless),
    option("options-file", OPTIONS_FILE, List, Harmless),
    option("output-directory", "odir", One, Set(Setting::OutputDir)),
    option("output-file", "o", One, Set(Setting::Output)),
    option("pre-include", "include", List, Pass(&[(Clang, "-include"), (Clang, "{}")])),
    option("system-include", "isystem", List, Pass(&[(Clang, "-isystem{}")])),
    option("target-directory", "target-dir", One, Refused("a toolchain has one target; see host.platforms")),
    option("undefine-macro", "U", List, Pass(&[(Clang, "-U{}")])),

    // The language
    option("default-stream", "default-stream", One, Choice(&[
        ("legacy", &[]),
        ("null", &[]),
        ("per-thread", &[(Clang, "-DCUDA_API_PER_THREAD_DEFAULT_STREAM=1")]),
    ])),
    option("device-entity-has-hidden-visibility", "device-entity-has-hidden-visibility", One, EITHER),
    option("expt-extended-lambda", "expt-extended-lambda", Nothing, Pass(&[(Clang, "-D__CUDACC_EXTENDED_LAMBDA__")])),
    option("expt-relaxed-constexpr", "expt-relaxed-constexpr", Nothing, Pass(&[(Clang, "-D__CUDACC_RELAXED_CONSTEXPR__")])),
    option("extended-lambda", "extended-lambda", Nothing, Pass(&[(Clang, "-D__CUDACC_EXTENDED_LAMBDA__")])),
    option("ftemplate-backtrace-limit", "ftemplate-backtrace-limit", One, Pass(&[(Clang, "-ftemplate-backtrace-limit={}")])),
    option("ftemplate-depth", "ftemplate-depth", One, Pass(&[(Clang, "-ftemplate-depth={}")])),
    option("m64", "m64", Nothing, Harmless),
    option("machine", "m", One, Choice(&[("64", &[])])),
    option("no-exceptions", "noeh", Nothing, Pass(&[(Clang, "-fno-exceptions")])),
    option("no-host-device-initializer-list", "nohdinitlist", Nothing, Harmless),
    option("no-host-device-move-forward", "nohdmoveforward", Nothing, Harmless),
    option("restrict", "restrict", Nothing, Warned("clang trusts only pointers that are marked __restrict__")),
    option("static-global-template-stub", "static-global-template-stub", One, EITHER),
    option("std", "std", One, Pass(&[(Clang, "-std={}")])),
    option("x", "x", One, Set(Setting::Language)),

    // Host code
    option("allow-unsupported-compiler", "allow-unsupported-compiler", Nothing, Harmless),
    option("augment-host-linker-script", "aug-hls", Nothing, Refused("the front writes no linker scripts")),
    option("debug", "g", Nothing, Pass(&[(Host, "-g")])),
    option("host-relocatable-link", "r", Nothing, NO_PARTIAL_LINK),
    option("host-linker-script", "hls", One, Refused("the front writes no linker scripts")),
    option("no-align-double", "no-align-double", Nothing, Harmless),
    option("optimize", "O", One, Pass(&[(Host, "-O{}")])),
    option("profile", "pg", Nothing, Pass(&[(Host, "-pg")])),
    option("qpp-config", "qpp-config", One, Refused("it is for QNX")),
    option("relocatable-link", "r", Nothing, NO_PARTIAL_LINK),
    option("shared", "shared", Nothing, Pass(&[(Linker, "-shared")])),

    // Device code
    option("Ofast-compile", "Ofc", One, Choice(&[
        ("0", &[]),
        ("min", &[(Device, "-O2")]),
        ("mid", &[(Device, "-O1")]),
        ("max", &[(Device, "-O1"), (Ptxas, "-O0")]),
    ])),
    option("compile-as-tools-patch", "astoolspatch", Nothing, Refused("it needs NVIDIA's compiler")),
    option("compress-mode", "compress-mode", One, Pass(&[(Fatbinary, "--compress-mode={}")])),
    option("device-debug", "G", Nothing, Pass(&[
        (Clang, "-D__CUDACC_DEBUG__"), (Clang, "-g"), (Clang, "--cuda-noopt-device-debug"), (Device, "-O0"),
        (Ptxas, "-g"), (Ptxas, "--dont-merge-basicblocks"), (Ptxas, "--return-at-end"), (Nvlink, "-g"), (Fatbinary, "-g"),
    ])),
    option("device-stack-protector", "device-stack-protector", One, Choice(&[("false", &[])])),
    option("dlink-time-opt", "dlto", Nothing, Warned(NO_LTO)),
    option("dopt", "dopt", One, Choice(&[("on", &[(Device, "-O3")])])),
    option("entries", "e", List, Pass(&[(Ptxas, "--entry={}")])),
    option("extensible-whole-program", "ewp", Nothing, Refused("use -rdc=true")),
    option("extra-device-vectorization", "extra-device-vectorization", Nothing, Harmless),
    option("fdevice-sanitize", "fdevice-sanitize", One, Refused("it needs NVIDIA's compiler; compute-sanitizer works without it")),
    option("fdevice-syntax-only", "fdevice-syntax-only", Nothing, Refused("use clang++ -fsyntax-only")),
    option("fmad", "fmad", One, Choice(&[
        ("true", &[]),
        ("false", &[(Device, "-ffp-contract=off"), (Ptxas, "--fmad=false")]),
    ])),
    option("frandom-seed", "frandom-seed", One, Harmless),
    option("ftz", "ftz", One, Choice(&[
        ("true", &[(Clang, "-fgpu-flush-denormals-to-zero")]),
        ("false", &[(Clang, "-fno-gpu-flush-denormals-to-zero")]),
    ])),
    option("gen-opt-lto", "gen-opt-lto", Nothing, Refused(NO_LTO)),
    option("generate-code", "gencode", One, Set(Setting::Gencode)),
    option("generate-line-info", "lineinfo", Nothing, Pass(&[(Device, "-gline-directives-only"), (Ptxas, "-lineinfo")])),
    option("gpu-architecture", "arch", One, Set(Setting::Arch)),
    option("gpu-code", "code", List, Set(Setting::Code)),
    option("jump-table-density", "jtd", One, Harmless),
    option("keep-device-functions", "keep-device-functions", Nothing, Harmless),
    option("lto", "lto", Nothing, Warned(NO_LTO)),
    option("maxrregcount", "maxrregcount", One, Pass(&[(Ptxas, "--maxrregcount={}")])),
    option("no-compress", "no-compress", Nothing, Pass(&[(Fatbinary, "--compress=false")])),
    option("no-device-link", "nodlink", Nothing, Set(Setting::NoDeviceLink)),
    option("prec-div", "prec-div", One, Choice(&[
        ("true", &[(Device, "-mllvm=-nvptx-prec-divf32=2")]),
        ("false", &[(Device, "-mllvm=-nvptx-prec-divf32=1")]),
    ])),
    option("prec-sqrt", "prec-sqrt", One, Choice(&[
        ("true", &[(Device, "-mllvm=-nvptx-prec-sqrtf32=1")]),
        ("false", &[(Device, "-mllvm=-nvptx-prec-sqrtf32=0")]),
    ])),
    option("relocatable-device-code", "rdc", One, Set(Setting::Relocatable)),
    option("relocatable-ptx", "reloc-ptx", Nothing, Refused("a device link by the front keeps no PTX")),
    option("resource-usage", "res-usage", Nothing, Pass(&[(Ptxas, "-v"), (Nvlink, "-v")])),
    option("skip-ptx-semantics-check", "skip-ptx-semantics-check", Nothing, Harmless),
    option("source-in-ptx", "src-in-ptx", Nothing, Warned("clang puts no source text in PTX")),
    // Not -ffast-math, which would also assume that no value is NaN or infinite.
    option("use_fast_math", "use_fast_math", Nothing, Pass(&[
        (Clang, "-fgpu-flush-denormals-to-zero"), (Clang, "-fgpu-approx-transcendentals"),
        (Device, "-mllvm=-nvptx-prec-divf32=0"), (Device, "-mllvm=-nvptx-prec-sqrtf32=0"),
    ])),

    // Options for other tools
    option("archive-options", "Xarchive", Words, Pass(&[(Archiver, "{}")])),
    option("cicc-options", "Xcicc", Words, Refused("NVIDIA's device compiler is not used")),
    option("compiler-options", "Xcompiler", Words, Set(Setting::HostFlag)),
    option("cudafe-options", "Xcudafe", Words, NO_NUMBERS),
    option("fatbin-options", "Xfatbin", Words, Pass(&[(Fatbinary, "{}")])),
    option("forward-unknown-opts", "forward-unknown-opts", Nothing, Set(Setting::ForwardUnknown)),
    option("forward-unknown-to-host-compiler", "forward-unknown-to-host-compiler", Nothing, Set(Setting::ForwardUnknown)),
    option("forward-unknown-to-host-linker", "forward-unknown-to-host-linker", Nothing, Set(Setting::ForwardUnknown)),
    option("linker-options", "Xlinker", Words, Pass(&[(Linker, "-Xlinker"), (Linker, "{}")])),
    option("nvlink-options", "Xnvlink", Words, Pass(&[(Nvlink, "{}")])),
    option("ptxas-options", "Xptxas", Words, Pass(&[(Ptxas, "{}")])),

    // Diagnostics. nvcc's message numbers mean nothing to clang.
    option("Wdefault-stream-launch", "Wdefault-stream-launch", Nothing, Warned("clang has no such warning")),
    option("Werror", "Werror", List, Choice(&[
        ("all-warnings", &[(Clang, "-Werror"), (Ptxas, "--warning-as-error")]),
        ("cross-execution-space-call", &[]),
        ("default-stream-launch", &[]),
        ("deprecated-declarations", &[(Clang, "-Werror=deprecated-declarations")]),
        ("ext-lambda-captures-this", &[]),
        ("missing-launch-bounds", &[]),
        ("reorder", &[(Clang, "-Werror=reorder")]),
    ])),
    option("Wext-lambda-captures-this", "Wext-lambda-captures-this", Nothing, Warned("clang has no such warning")),
    option("Wmissing-launch-bounds", "Wmissing-launch-bounds", Nothing, Warned("clang has no such warning")),
    option("Wno-deprecated-declarations", "Wno-deprecated-declarations", Nothing, Pass(&[(Clang, "-Wno-deprecated-declarations")])),
    option("Wno-deprecated-gpu-targets", "Wno-deprecated-gpu-targets", Nothing, Harmless),
    option("Wreorder", "Wreorder", Nothing, Pass(&[(Clang, "-Wreorder")])),
    option("brief-diagnostics", "brief-diag", One, Choice(&[("true", &[(Clang, "-fno-caret-diagnostics")]), ("false", &[])])),
    option("diag-error", "diag-error", List, NO_NUMBERS),
    option("diag-suppress", "diag-suppress", List, NO_NUMBERS),
    option("diag-warn", "diag-warn", List, NO_NUMBERS),
    option("disable-warnings", "w", Nothing, Pass(&[(Clang, "-w"), (Ptxas, "-w")])),
    option("display-error-number", "err-no", Nothing, NO_NUMBERS),
    option("no-display-error-number", "no-err-no", Nothing, NO_NUMBERS),
    option("optimization-info", "opt-info", List, Choice(&[("inline", &[(Device, "-Rpass=inline")])])),

    // The driver itself
    option("clean-targets", "clean", Nothing, Refused("the front deletes no files")),
    option("dependency-drive-prefix", "ddp", One, WINDOWS_ONLY),
    option("dont-use-profile", "noprof", Nothing, Harmless),
    option("drive-prefix", "dp", One, WINDOWS_ONLY),
    option("dryrun", "dryrun", Nothing, Set(Setting::Dryrun)),
    option("fdevice-time-trace", "fdevice-time-trace", One, Refused("use clang++ -ftime-trace")),
    option("force-cl-env-setup", "force-cl-env-setup", Nothing, WINDOWS_ONLY),
    option("input-drive-prefix", "idp", One, WINDOWS_ONLY),
    option("jobserver", "jobserver", Nothing, Harmless),
    option("keep", "keep", Nothing, Set(Setting::Keep)),
    option("keep-dir", "keep-dir", One, Set(Setting::KeepDir)),
    option("run-args", "run-args", Words, Set(Setting::RunArgument)),
    option("save-temps", "save-temps", Nothing, Set(Setting::Keep)),
    option("split-compile", "split-compile", One, Harmless),
    option("split-compile-extended", "split-compile-extended", One, Harmless),
    option("threads", "t", One, Set(Setting::Threads)),
    option("time", "time", One, Refused("the front keeps no table of times")),
    option("use-local-env", "use-local-env", Nothing, WINDOWS_ONLY),
    option("verbose", "v", Nothing, Set(Setting::Verbose)),
    option("verbose2", "v2", Nothing, Set(Setting::Verbose)),
];
