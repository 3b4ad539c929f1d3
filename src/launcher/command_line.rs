//! Reads as much of clang's command line as the launcher needs.

use std::ffi::OsString;
use std::fs;
use std::path::Path;

use super::nvcc::translate;
use super::sm::ARCH_LIST;
use super::words::{self, DEEPEST_FILE};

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

pub const PER_THREAD_STREAM: &str = "CUDA_API_PER_THREAD_DEFAULT_STREAM";
const HEADER_EXTENSIONS: [&str; 5] = ["h", "hh", "hpp", "hxx", "H"];

#[derive(Debug, Default, PartialEq)]
pub struct CommandLine {
    pub has_cuda_source: bool,
    /// What `--offload-arch` names, less what `--no-offload-arch` takes back.
    pub archs: Option<Vec<String>>,
    pub defines_arch_list: bool,
    pub host_only: bool,
    pub relocatable_device_code: bool,
    /// `--offload-new-driver` or its opposite, if given.
    pub new_driver: Option<bool>,
    pub per_thread_stream: bool,
    pub shared: bool,
    pub is_static: bool,
    pub openmp: bool,
    pub default_libraries: bool,
    /// `-l` names.
    pub libraries: Vec<String>,
    /// Files other than headers.
    pub inputs: Vec<String>,
    pub is_clangs_own: bool,
    /// The call is clang's own, or opts out of the toolchain's set-up.
    pub bare: bool,
    /// The options that only nvcc has, which clang would reject or misread.
    pub nvcc_words: Vec<String>,
    /// All other words, with response files read.
    pub own_words: Vec<String>,
    stops_before_link: bool,
}

impl CommandLine {
    pub fn read(arguments: &[OsString]) -> Self {
        let words = expanded(arguments);
        let mut line = Self { default_libraries: true, ..Self::default() };
        line.is_clangs_own = words.first().is_some_and(|first| first.starts_with("-cc1"));
        line.bare = line.is_clangs_own;
        let mut language = "none";
        let mut words = words.iter().map(String::as_str).peekable();
        while let Some(word) = words.next() {
            if let Some(length) = translate::length_of_option(word, words.peek().copied()) {
                line.nvcc_words.extend([word].into_iter().chain(&mut words).take(length).map(str::to_owned));
                continue;
            }
            let separate =
                TAKE_A_VALUE.contains(&word) || word.starts_with("-Xarch_") || word.starts_with("-Xoffload-");
            let value = if separate { words.next().unwrap_or_default() } else { "" };
            line.own_words.extend([word].into_iter().chain(separate.then_some(value)).map(str::to_owned));
            let value_of = |names: &[&str]| {
                let joined = names.iter().find_map(|name| word.strip_prefix(name))?;
                Some(if separate { value } else { joined.trim_start_matches('=') })
            };
            if let Some(archs) = value_of(&["--offload-arch=", "--cuda-gpu-arch="]) {
                line.archs.get_or_insert_default().extend(archs.split(',').map(str::to_owned));
            } else if let Some(dropped) = value_of(&["--no-offload-arch=", "--no-cuda-gpu-arch="]) {
                line.archs
                    .iter_mut()
                    .for_each(|archs| archs.retain(|arch| arch != dropped && dropped != "all"));
            } else if let Some(definition) = value_of(&["-D"]) {
                line.defines_arch_list |= definition.starts_with(ARCH_LIST);
                line.per_thread_stream |= definition.split('=').next() == Some(PER_THREAD_STREAM);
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

    /// The linker is to describe itself, and will link nothing.
    pub fn only_asks_linker(&self) -> bool {
        let mut options = self.own_words.iter().flat_map(|word| word.split(','));
        options.any(|option| matches!(option, "--version" | "--help"))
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
            "--cuda-host-only" | "--offload-host-only" => self.host_only = true,
            "-static" | "-static-pie" => self.is_static = true,
            "-shared" | "--shared" => self.shared = true,
            "-fopenmp" | "-fopenmp=libomp" => self.openmp = true,
            "-nostdlib" | "-nodefaultlibs" | "-nolibc" => self.default_libraries = false,
            "--no-default-config" => self.bare = true,
            "-fgpu-default-stream=per-thread" => self.per_thread_stream = true,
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

pub fn expanded(arguments: &[OsString]) -> Vec<String> {
    let mut words = Vec::new();
    for argument in arguments {
        expand(argument.to_string_lossy().into_owned(), DEEPEST_FILE, &mut words);
    }
    words
}

/// Appends a word, or the words of the response file that it names. A pipe is left for clang,
/// since it can be read only once.
fn expand(word: String, depth: usize, words: &mut Vec<String>) {
    let file = word.strip_prefix('@').filter(|file| depth > 0 && Path::new(file).is_file());
    match file.map(fs::read) {
        Some(Ok(bytes)) => words::split(&String::from_utf8_lossy(&bytes))
            .into_iter()
            .for_each(|word| expand(word, depth - 1, words)),
        _ => words.push(word),
    }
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
}
