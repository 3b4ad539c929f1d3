//! Reads as much of clang's command line as the launcher needs.

use std::ffi::OsString;
use std::fs;
use std::path::Path;

/// Options whose value is the next word, which must not be taken for a file or an option.
#[rustfmt::skip]
const TAKE_A_VALUE: &[&str] = &[
    "-A", "-B", "-D", "-F", "-I", "-L", "-MF", "-MJ", "-MQ", "-MT", "-T", "-U", "-Xanalyzer",
    "-Xassembler", "-Xclang", "-Xcuda-fatbinary", "-Xcuda-ptxas", "-Xlinker", "-Xpreprocessor",
    "-cxx-isystem", "-dependency-dot", "-dependency-file", "-dumpdir", "-e", "-idirafter",
    "-imacros", "-include", "-include-pch", "-iprefix", "-iquote", "-isysroot", "-isystem",
    "-isystem-after", "-ivfsoverlay", "-iwithprefix", "-iwithprefixbefore", "-iwithsysroot", "-l",
    "-mllvm", "-o", "-resource-dir", "-rpath", "-serialize-diagnostics", "-target", "-u",
    "-working-directory", "-x", "-z", "--config", "--include", "--language", "--output", "--param",
    "--serialize-diagnostics", "--sysroot",
];

#[rustfmt::skip]
const STOP_BEFORE_LINK: &[&str] = &[
    "-E", "-M", "-MM", "-S", "-c", "-emit-ast", "-extract-api", "-fsyntax-only", "--analyze",
    "--assemble", "--compile", "--cuda-device-only", "--emit-static-lib", "--offload-device-only",
    "--precompile", "--preprocess", "--driver-mode=cpp",
    // A partial link is finished by a later one.
    "-r",
];

/// nvcc's options that clang reads as something else, with at most a warning, and what to write instead.
const MISREAD: &[(&str, &str)] = &[
    ("-G", "-g --cuda-noopt-device-debug"),
    ("-Xarchive", ""),
    ("-Xcompiler", "the host flags themselves"),
    ("-Xcudafe", ""),
    ("-Xfatbin", "-Xcuda-fatbinary"),
    ("-Xnvlink", "-Xoffload-linker"),
    ("-Xptxas", "-Xcuda-ptxas"),
    ("-dc", "-fgpu-rdc -c"),
    ("-default-stream", "-fgpu-default-stream="),
    ("-diag-suppress", "-Wno-NAME"),
    ("-dlink", ""),
    ("-dlto", "-foffload-lto"),
    ("-dopt", "-O2"),
    ("-dryrun", "-###"),
    ("-dw", "-c"),
    ("-ewp", "-Xcuda-ptxas -ewp"),
    ("-expt-extended-lambda", ""),
    ("-expt-relaxed-constexpr", ""),
    ("-extended-lambda", ""),
    ("-lib", "--emit-static-lib"),
    ("-lineinfo", "-gline-tables-only"),
    ("-odir", "-o"),
    ("-optf", "@FILE"),
    ("-use_fast_math", "-ffast-math"),
];

const HEADER_EXTENSIONS: [&str; 5] = ["h", "hh", "hpp", "hxx", "H"];
const DEEPEST_RESPONSE_FILE: usize = 16;

#[derive(Debug, Default, PartialEq)]
pub struct CommandLine {
    pub has_cuda_source: bool,
    pub names_archs: bool,
    pub relocatable_device_code: bool,
    /// `--offload-new-driver` or its opposite, if given.
    pub new_driver: Option<bool>,
    pub shared: bool,
    pub openmp: bool,
    pub default_libraries: bool,
    /// `-l` names.
    pub libraries: Vec<String>,
    /// Files other than headers.
    pub inputs: Vec<String>,
    /// The call is clang's own, or opts out of the toolchain's set-up.
    pub bare: bool,
    /// An option of nvcc's that clang would misread, and clang's own, if it has one.
    pub misread: Option<(&'static str, &'static str)>,
    stops_before_link: bool,
}

impl CommandLine {
    pub fn read(arguments: &[OsString]) -> Self {
        let mut words = Vec::new();
        for argument in arguments {
            expand(argument.to_string_lossy().into_owned(), DEEPEST_RESPONSE_FILE, &mut words);
        }
        let mut line = Self { default_libraries: true, ..Self::default() };
        line.bare = words.first().is_some_and(|first| first.starts_with("-cc1"));
        let mut language = "none";
        let mut words = words.iter().map(String::as_str);
        while let Some(word) = words.next() {
            let separate =
                TAKE_A_VALUE.contains(&word) || word.starts_with("-Xarch_") || word.starts_with("-Xoffload-");
            let value = if separate { words.next().unwrap_or_default() } else { "" };
            let value_of = |names: &[&str]| {
                let joined = names.iter().find_map(|name| word.strip_prefix(name))?;
                Some(if separate { value } else { joined.trim_start_matches('=') })
            };
            if let Some(&misread) = MISREAD.iter().find(|(option, _)| word.split('=').next() == Some(option))
            {
                line.misread = Some(misread);
            } else if let Some(name) = value_of(&["-x", "--language"]) {
                language = name;
            } else if let Some(target) = value_of(&["--target", "-target"]) {
                line.bare |= !target.contains("linux");
            } else if let Some(library) = value_of(&["-l"]) {
                line.libraries.push(library.to_owned());
            } else if word == "-" || !word.starts_with('-') {
                line.note_input(word, language);
            } else {
                line.note_option(word);
            }
        }
        line
    }

    pub fn links(&self) -> bool {
        !self.stops_before_link && (!self.inputs.is_empty() || !self.libraries.is_empty() || self.shared)
    }

    fn note_input(&mut self, file: &str, language: &str) {
        let extension = Path::new(file).extension().and_then(|text| text.to_str()).unwrap_or_default();
        let (is_cuda, is_header) = match language {
            "none" => (matches!(extension, "cu" | "cui"), HEADER_EXTENSIONS.contains(&extension)),
            _ => (matches!(language, "cu" | "cuda" | "cuda-cpp-output"), language.ends_with("-header")),
        };
        self.has_cuda_source |= is_cuda;
        if !is_header {
            self.inputs.push(file.to_owned());
        }
    }

    fn note_option(&mut self, option: &str) {
        match option {
            "-fgpu-rdc" | "-fcuda-rdc" => self.relocatable_device_code = true,
            "-fno-gpu-rdc" | "-fno-cuda-rdc" => self.relocatable_device_code = false,
            "--offload-new-driver" => self.new_driver = Some(true),
            "--no-offload-new-driver" => self.new_driver = Some(false),
            "-shared" | "--shared" => self.shared = true,
            "-fopenmp" | "-fopenmp=libomp" => self.openmp = true,
            "-nostdlib" | "-nodefaultlibs" | "-nolibc" => self.default_libraries = false,
            "--no-default-config" => self.bare = true,
            _ if option.starts_with("--offload-arch=") || option.starts_with("--cuda-gpu-arch=") => {
                self.names_archs = true
            }
            // Archives reach the linker this way when they are to be linked whole.
            _ if option.starts_with("-Wl,") => {
                let parts = option.split(',');
                self.libraries
                    .extend(parts.clone().filter_map(|part| part.strip_prefix("-l")).map(str::to_owned));
                self.inputs.extend(
                    parts.filter(|part| part.ends_with(".a") || part.ends_with(".so")).map(str::to_owned),
                );
            }
            _ => self.stops_before_link |= STOP_BEFORE_LINK.contains(&option),
        }
    }
}

/// Appends a word, or the words of the response file that it names. A pipe is left for clang,
/// since it can be read only once.
fn expand(word: String, depth: usize, words: &mut Vec<String>) {
    let file = word.strip_prefix('@').filter(|file| depth > 0 && Path::new(file).is_file());
    match file.map(fs::read) {
        Some(Ok(bytes)) => split(&String::from_utf8_lossy(&bytes))
            .into_iter()
            .for_each(|word| expand(word, depth - 1, words)),
        _ => words.push(word),
    }
}

/// Splits a response file as clang does: at blanks, with quotes and backslashes.
fn split(text: &str) -> Vec<String> {
    let mut words = vec![String::new()];
    let mut quote = None;
    let mut characters = text.trim_start_matches('\u{feff}').chars();
    while let Some(character) = characters.next() {
        let word = words.last_mut().expect("the list starts with one");
        match (character, quote) {
            ('\\', _) => word.extend(characters.next()),
            ('"' | '\'', None) => quote = Some(character),
            (_, Some(open)) if character == open => quote = None,
            (_, None) if character.is_ascii_whitespace() => words.push(String::new()),
            _ => word.push(character),
        }
    }
    words.retain(|word| !word.is_empty());
    words
}

#[cfg(test)]
mod tests {
    use super::*;

    fn read(line: &str) -> CommandLine {
        CommandLine::read(&line.split(' ').map(OsString::from).collect::<Vec<_>>())
    }

    #[test]
    fn finds_cuda_sources() {
        for line in ["a.cu", "-x cuda a.cpp", "-xcuda -", "--language=cuda a.c", "-x c a.c -x none b.cu"] {
            assert!(read(line).has_cuda_source, "{line}");
        }
        for line in ["a.cpp", "-x c++ a.cu", "a.cpp -o a.cu", "-include a.cu b.c", "a.cu.o"] {
            assert!(!read(line).has_cuda_source, "{line}");
        }
    }

    #[test]
    fn knows_a_link() {
        for line in
            ["a.cu", "a.o -o a", "a.o -Xlinker -S", "-lfoo", "-MD -MF a.d a.c", "-Wl,--whole-archive,a.a"]
        {
            assert!(read(line).links(), "{line}");
        }
        for line in
            ["-v", "--version", "-c a.cu", "a.hpp -o a.pch", "-x c++-header a", "-r a.o", "-v -I include"]
        {
            assert!(!read(line).links(), "{line}");
        }
    }

    #[test]
    fn splits_response_files() {
        assert_eq!(split("-D'a b'\r\n\"c d\".cu e\\ f"), ["-Da b", "c d.cu", "e f"]);
    }
}
