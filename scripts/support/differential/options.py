"""nvcc's options, as "LONG SHORT" (once if they are alike), each with values to try. A flag has none."""

Options = dict[str, list[str]]

BOOLEAN = ["true", "false"]

# fmt: off
MACROS = [
    "ONE", "ONE=1", "ONE=2", "TWO=x", "ONE=3,TWO=4", "ONE=a b", "ONE=x=y", "TWO=", "ONE,,TWO,", "TWO='c'",
    'ONE="s"', 'ONE="x,y"', 'TWO="a b"', r"ONE=1\,2", r"TWO=\"s\"", r"ONE=f(1\,2)", r'TWO="a\\n"',
]

HOST = [
    "-fPIC", "-fPIC,-Wall", "-Wall -Wextra", "-O1", "-O0", "-g", "-pthread", "-fvisibility=hidden",
    "-fno-exceptions", "-fno-rtti", "-funsigned-char", "-ffast-math", "-mavx2", "-ftrapv", "-fcf-protection",
    "-fstack-protector-strong", "-fno-omit-frame-pointer", "-ffunction-sections,-fdata-sections",
    "-std=c++17", "-isystem,system", "-isystem system", "-I,second", "-Ifirst", "-include,forced.h",
    "-idirafter,second", "--param,ssp-buffer-size=4", "-D,TWO=host", "-DONE=host", "-UONE", '"-DTWO=a b"',
    "-DTWO='a b'", r"-DONE=1\,2", r"-DTWO=\"s\"", r"-DTWO=\\\"s\\\"", '"-Wl,-z,now"', r"-Wp\,-DTWO=wp",
]

PHASES: Options = dict.fromkeys([
    "compile c", "device-c dc", "device-w dw", "device-link dlink", "lib", "link", "run",
    "shared", "ptx", "cubin", "fatbin", "preprocess E", "generate-dependencies M",
    "generate-nonsystem-dependencies MM",
], [])

# The generator gives these values that suit the rest of the line.
STRUCTURAL: Options = dict.fromkeys([
    "gpu-architecture arch", "gpu-code code", "generate-code gencode", "output-file o",
    "output-directory odir", "options-file optf", "x", "generate-dependencies-with-compile MD",
    "dependency-output MF", "generate-nonsystem-dependencies-with-compile MMD", "dependency-target-name MT",
    "generate-dependency-targets MP",
], [])

# Options whose effect the probe shows.
COMMON: Options = {
    "define-macro D": MACROS,
    "compiler-options Xcompiler": HOST,
    "undefine-macro U": ["ONE", "ONE,TWO"],
    "include-path I": ["first", "second", "second,first", '"first"'],
    "system-include isystem": ["system", "system,first"],
    "pre-include include": ["forced.h", "forced.h,first/found.h"],
    "std": ["c++11", "c++14", "c++17", "c++20"],
    "optimize O": ["0", "2", "3"],
    "debug g": [],
    "device-debug G": [],
    "generate-line-info lineinfo": [],
    "relocatable-device-code rdc": BOOLEAN,
    "dlink-time-opt dlto": [],
    "cudart": ["none", "shared", "static"],
    "default-stream": ["per-thread", "per-thread", "legacy", "null"],
    "use_fast_math": [],
    "ftz": BOOLEAN,
    "prec-div": BOOLEAN,
    "prec-sqrt": BOOLEAN,
    "fmad": BOOLEAN,
    "static-global-template-stub": BOOLEAN,
    "device-entity-has-hidden-visibility": BOOLEAN,
    "extended-lambda": [],
    "expt-relaxed-constexpr": [],
    "no-exceptions noeh": [],
    "threads t": ["0", "1", "2"],
}

RARE: Options = {
    "Ofast-compile Ofc": ["0", "min", "mid", "max"],
    "Werror": ["all-warnings", "cross-execution-space-call,reorder", "deprecated-declarations"],
    "archive-options Xarchive": ["-s"],
    "archiver-binary arbin": ["ar"],
    "brief-diagnostics brief-diag": BOOLEAN,
    "compiler-bindir ccbin": ["g++"],
    "compress-mode": ["none", "size", "speed"],
    "cudadevrt": ["none", "static"],
    "dependency-drive-prefix ddp": ["/"],
    "device-stack-protector": BOOLEAN,
    "diag-error": ["177"],
    "diag-suppress": ["177,550"],
    "diag-warn": ["177"],
    "dopt": ["on"],
    "drive-prefix dp": ["/"],
    "entries e": ["_Z14probe_kernel_aPf"],
    "fdevice-time-trace": ["trace"],
    "frandom-seed": ["7", "text"],
    "ftemplate-backtrace-limit": ["0", "5"],
    "ftemplate-depth": ["500"],
    "host-linker-script hls": ["use-lcs", "gen-lcs"],
    "input-drive-prefix idp": ["/"],
    "jump-table-density jtd": ["50"],
    "keep-dir": ["out"],
    "libdevice-directory ldir": ["out"],
    "library l": ["m", "m,dl"],
    "library-path L": ["out", "out,first"],
    "linker-options Xlinker": ["-z,now", "--as-needed", "-rpath=/opt"],
    "machine m": ["64"],
    "maxrregcount": ["32", "64"],
    "nvlink-options Xnvlink": ["-w"],
    "optimization-info opt-info": ["inline"],
    "ptxas-options Xptxas": ["-v", "-O1,-v"],
    "qpp-config": ["gcc_ntoaarch64le"],
    "run-args": ["one", "one,two", "one two"],
    "split-compile": ["1", "2"],
    "split-compile-extended": ["1"],
    "target-directory target-dir": ["x86_64-linux"],
    "time": ["times.csv"],
} | dict.fromkeys([
    "Wdefault-stream-launch", "Wext-lambda-captures-this", "Wmissing-launch-bounds", "Wreorder",
    "Wno-deprecated-declarations", "Wno-deprecated-gpu-targets", "allow-unsupported-compiler",
    "augment-host-linker-script aug-hls", "clean-targets clean", "compile-as-tools-patch astoolspatch",
    "cuda", "disable-warnings w", "display-error-number err-no", "dont-use-profile noprof", "dryrun",
    "expt-extended-lambda", "extensible-whole-program ewp", "extra-device-vectorization",
    "fdevice-syntax-only", "force-cl-env-setup", "forward-unknown-opts", "forward-unknown-to-host-compiler",
    "forward-unknown-to-host-linker", "gen-opt-lto", "help h", "host-relocatable-link r", "keep",
    "keep-device-functions", "list-gpu-arch arch-ls", "list-gpu-code code-ls", "lto", "ltoir", "m64",
    # Its short name has two dashes.
    "no-align-double -no-align-double", "no-compress", "no-device-link nodlink",
    "no-display-error-number no-err-no", "no-host-device-initializer-list nohdinitlist",
    "no-host-device-move-forward nohdmoveforward", "objdir-as-tempdir objtemp", "optix-ir", "profile pg",
    "relocatable-ptx reloc-ptx", "resource-usage res-usage", "restrict", "save-temps",
    "source-in-ptx src-in-ptx", "use-local-env", "verbose v", "version V",
], [])

# The phase in which a rare option has an effect, where that is not -c.
PHASE_OF = {
    "Xarchive": "lib", "arbin": "lib", "run-args": "run", "Xnvlink": "dlink", "reloc-ptx": "dlink",
    "astoolspatch": "cubin",
} | dict.fromkeys(["l", "L", "Xlinker", "cudadevrt", "nodlink", "forward-unknown-to-host-linker"], "link")

# Words that nvcc rejects, on nearly any line.
MISTAKES = [
    "--no-such-option", "-Wall", "-fPIC", "-m32", "-Os", "-std=c++98", "-rdc=yes", "-G=true",
    "-maxrregcount=many", "-arch=sm_99", "-arch=sm_80,sm_86", "-cudart=dynamic", "-x=fortran",
    "-Werror=everything", "-t=-1", "-jtd=200", "-dc -dw", "-dc -rdc=false", "-dw -rdc=true", "-lib -link",
    "-E -MD", "-dlto -G", "-arch=sm_80 -code=sm_80", "-arch=compute_86 -code=sm_80", "-arch=all -code=sm_80",
    "-gencode=arch=compute_80", "-gencode=code=sm_80", "-gencode=arch=sm_80,code=sm_80",
    "-gencode=arch=compute_80,code=compute_86", "-optf=missing.txt", "-gencode=arch=compute_90a,code=sm_90",
    "-gencode=arch=compute_80,code=sm_80,sm_86", '-DONE="open', "-include=missing.h", "missing.cu",
    "forced.h",
]
# fmt: on


def by_short_name(options: Options) -> Options:
    return {names.split()[-1]: values for names, values in options.items()}


LONG = {names.split()[-1]: names.split()[0] for names in PHASES | STRUCTURAL | COMMON | RARE}
