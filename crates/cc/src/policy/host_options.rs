//! Which of the host compiler's options device passes need too.

use std::ffi::OsStr;

use crate::args::Side;
use crate::words::Text;

/// How the options begin that both sides must agree on. `-fno-x` and `-mno-x` go as `-fx` and `-mx` do.
#[rustfmt::skip]
const FOR_DEVICE_TOO: &[&str] = &[
    // The language
    "-std=", "--std", "-ansi", "-faccess-control", "-faligned-", "-fbracket-depth", "-fchar8_t", "-fconstexpr-",
    "-fcoroutines", "-fcxx-exceptions", "-fdeclspec", "-fdelayed-template-parsing", "-fdollars-in-identifiers",
    "-fexceptions", "-fexec-charset", "-fgnu-keywords", "-fgnuc-version", "-finput-charset", "-flax-vector-conversions",
    "-fms-", "-foperator-names", "-fpermissive", "-frtti", "-fsized-deallocation", "-ftemplate-", "-trigraphs",
    // Macros, and the preprocessor's output
    "-D", "-U", "--define-macro", "--undefine-macro", "-Wp,", "-Xpreprocessor", "-pthread", "-fPIC", "-fpic", "-fPIE",
    "-fpie", "-P", "-C", "-dD", "-dM", "-fdirectives-only", "-fminimize-whitespace", "-frewrite-includes",
    // The host's instruction set, by whose macros libraries such as Eigen align their types
    "-march=", "-mcpu=", "-maes", "-mavx", "-mbmi", "-mf16c", "-mfma", "-mlzcnt", "-mpclmul", "-mpopcnt", "-msse",
    "-mssse",
    // Paths
    "-I", "-idirafter", "-imacros", "-include", "-iprefix", "-iquote", "-isysroot", "-isystem", "-ivfsoverlay",
    "-iwith", "-cxx-isystem", "--include", "--sysroot", "--gcc-", "-nostdinc", "-stdlib", "-fdebug-prefix-map",
    "-ffile-prefix-map", "-fmacro-prefix-map",
    // Layout
    "-fclang-abi-compat", "-fpack-struct", "-fshort-enums", "-fshort-wchar", "-fsigned-char", "-funsigned-char",
    "-mms-bitfields",
    // Diagnostics, but no more warnings: nvcc's host compiler never sees device code
    "-Wno-", "-w", "--system-header-prefix", "-fcaret-diagnostics", "-fcolor-diagnostics", "-fdiagnostics-",
    "-ferror-limit", "-fmessage-length", "-fshow-",
];

/// Clang's own options cover both sides, but for those that mean nothing on a GPU or that write a
/// file of which there can be only one.
#[rustfmt::skip]
const NEVER_FOR_DEVICE: &[&str] = &[
    "--coverage", "-Wa,", "-coverage", "-fcf-protection", "-fcoverage-", "-fcs-profile", "-fembed-bitcode",
    "-finstrument-", "-flto", "-fprofile-", "-fsanitize", "-fsave-optimization-record", "-fstack-", "-ftest-coverage",
    "-fwhole-program-vtables", "-fxray-", "-gsplit-dwarf", "-gz", "-mbranch-protection", "-mcmodel", "-pg",
];
/// These too, unless device code is all that is asked for.
const FOR_THE_OUTPUT: &[&str] =
    &["-emit-llvm", "-ftime-trace", "-serialize-diagnostics", "--serialize-diagnostics", "-H"];

pub fn is_for_device_too(option: &OsStr) -> bool {
    let option = option.to_string_lossy().replacen("-fno-", "-f", 1).replacen("-mno-", "-m", 1);
    FOR_DEVICE_TOO.iter().any(|start| option.starts_with(start))
}

pub fn is_never_for_device(option: &OsStr, only: Option<Side>) -> bool {
    let outputs = FOR_THE_OUTPUT.iter().filter(|_| only != Some(Side::Device));
    NEVER_FOR_DEVICE.iter().chain(outputs).any(|start| option.begins(start))
}

/// As in nvcc, device passes see a macro that decides what is declared, though not the option's other effects.
/// The value is GCC's: with a later one, `omp.h` needs the pragmas too.
pub fn macro_of(option: &OsStr) -> Option<&'static str> {
    match option.to_str()? {
        "-fopenmp" | "-fopenmp=libomp" => Some("-D_OPENMP=201511"),
        "-fno-openmp" => Some("-U_OPENMP"),
        _ => None,
    }
}
