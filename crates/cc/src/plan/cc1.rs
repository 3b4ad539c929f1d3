//! A job of clang's compiler proper, `clang -cc1`, as clang's own driver words it.

use std::ffi::{OsStr, OsString};
use std::path::Path;

use crate::words::{Text, Words};

const CODE_ACTIONS: [&str; 4] = ["-S", "-emit-obj", "-emit-llvm", "-emit-llvm-bc"];
/// Options with a value, whose work is done once the source has become IR.
const FRONT_END_ONLY: [&str; 6] = [
    "-dependency-file",
    "-fcuda-include-gpubinary",
    "-header-include-file",
    "-mlink-bitcode-file",
    "-mlink-builtin-bitcode",
    "-serialize-diagnostic-file",
];

#[rustfmt::skip]
const OF_ONE_FILE: [&str; 9] = [
    "-coverage-data-file=", "-coverage-notes-file=", "-cuid=", "-disable-llvm-passes", "-emit-llvm", "-fcoverage-compilation-dir=",
    "-fdebug-compilation-dir=", "-object-file-name=", "-sys-header-deps",
];
#[rustfmt::skip]
const OF_ONE_FILE_WITH_VALUE: [&str; 9] = [
    "-MT", "-dependency-file", "-dumpdir", "-dwarf-debug-flags", "-main-file-name", "-record-command-line", "-split-dwarf-file",
    "-split-dwarf-output", "-stack-usage-file",
];

/// Each names a folder of headers in its next word.
#[rustfmt::skip]
pub const FOLDER_OPTIONS: [&str; 8] = [
    "-I", "-c-isystem", "-cxx-isystem", "-idirafter", "-internal-externc-isystem", "-internal-isystem", "-iquote", "-isystem",
];

#[derive(Clone)]
pub struct Cc1 {
    options: Words,
    /// `-x`, the language and the file.
    input: Words,
}

impl Cc1 {
    /// Takes the words after the program's name. Also returns the file that the job would write.
    pub fn read(words: &[OsString]) -> Option<(Self, Option<OsString>)> {
        let (options, input) = words.split_last_chunk::<3>()?;
        if *options.first()? != "-cc1" || input[0] != "-x" {
            return None;
        }
        // Clang joins the folders of CPATH to their option, and no others.
        let apart = |word: &OsString| match word.after("-I").filter(|folder| !folder.is_empty()) {
            Some(folder) => words!["-I", folder],
            None => words![word],
        };
        let mut job = Self { options: options.iter().flat_map(apart).collect(), input: input.to_vec() };
        let place = job.options.iter().rposition(|word| word == "-o");
        let output = place.and_then(|place| job.options.drain(place..place + 2).next_back());
        Some((job, output))
    }

    /// The values of an option whose value is the next word.
    pub fn values(&self, name: &str) -> impl Iterator<Item = &OsStr> {
        self.options.windows(2).filter(move |pair| pair[0] == name).map(|pair| &*pair[1])
    }

    /// The last value of an option that has it joined on.
    pub fn joined(&self, start: &str) -> Option<&OsStr> {
        self.options.iter().rev().find_map(|word| word.after(start))
    }

    pub fn with(mut self, options: Words) -> Self {
        self.options.extend(options);
        self
    }

    pub fn without(mut self, is_unwanted: impl Fn(&OsStr) -> bool) -> Self {
        self.options.retain(|word| !is_unwanted(word));
        self
    }

    /// Without an option whose value is the next word.
    pub fn without_pair(mut self, name: &str) -> Self {
        while let Some(place) = self.options.iter().position(|word| word == name) {
            self.options.drain(place..(place + 2).min(self.options.len()));
        }
        self
    }

    /// With no action, and nothing that names the file or its outputs.
    pub fn for_any_file(&self) -> Self {
        let job = self.front_end().without(|word| OF_ONE_FILE.iter().any(|start| word.begins(start)));
        OF_ONE_FILE_WITH_VALUE.into_iter().fold(job, Self::without_pair)
    }

    /// A precompiled header takes the place of the forced ones, and of the source's first bytes.
    pub fn starting_from(self, header: &Path, bytes: usize) -> Self {
        let options =
            words!["-include-pch", header, "-fno-validate-pch", format!("-preamble-bytes={bytes},1")];
        self.without_pair("-include").with(options)
    }

    pub fn reading(mut self, file: &Path) -> Self {
        self.input[2] = file.into();
        self
    }

    pub fn options(self) -> Words {
        self.options
    }

    /// The first half of the job: from source to IR as text, which nothing has optimised.
    pub fn front_end(&self) -> Self {
        let is_action =
            |word: &OsStr| CODE_ACTIONS.iter().any(|action| word == *action) || word.begins("-flto=");
        self.clone().without(is_action).with(words!["-emit-llvm", "-disable-llvm-passes"])
    }

    /// The second half: from that IR to what the job would have made.
    pub fn back_end(&self, ir: &Path) -> Self {
        let mut options = Words::new();
        let mut words = self.options.iter();
        while let Some(word) = words.next() {
            if FRONT_END_ONLY.iter().any(|name| word == name) {
                words.next();
            } else if word != "-discard-value-names" && word != "-v" && !word.begins("-ftime-trace") {
                options.push(word.clone());
            }
        }
        if self.joined("-fcuda-is-device").is_some() {
            // With line information, comments would be most of the PTX, and would name the toolchain's folder.
            options.push("-fno-verbose-asm".into());
            // Clang tells the back end to fuse multiplications and additions only when it reads source.
            let fuses = self.joined("-ffp-contract=").is_none_or(|mode| mode.begins("fast"));
            if fuses && self.joined("-nvptx-fma-level").is_none() {
                options.extend(words!["-mllvm", "-nvptx-fma-level=2"]);
            }
        }
        Self { options, input: words!["-x", "ir", ir] }
    }

    pub fn words(&self) -> Words {
        [&self.options[..], &self.input].concat()
    }
}
