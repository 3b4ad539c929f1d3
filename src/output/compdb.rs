//! Turns the entries of a compilation database that have nvcc's options into entries for clang.

use std::ffi::OsString;
use std::fmt;
use std::io::{self, BufRead, BufReader, BufWriter, Write};
use std::path::{Path, PathBuf};

use cuclang_cc::toolchain::Toolchain;
use serde::de::{self, SeqAccess, Visitor};
use serde::{Deserialize, Deserializer, Serialize};

use crate::base::error::{Error, Result};
use crate::base::report;

/// It is read and written an entry at a time, since a large project's takes hundreds of megabytes.
pub struct Database {
    path: PathBuf,
    text: BufReader<fs_err::File>,
}

#[derive(Serialize, Deserialize)]
struct Entry {
    directory: PathBuf,
    file: PathBuf,
    #[serde(skip_serializing_if = "Option::is_none")]
    command: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    arguments: Option<Vec<String>>,
    #[serde(flatten)]
    others: serde_json::Map<String, serde_json::Value>,
}

impl Database {
    pub fn open(path: &Path) -> Result<Self> {
        let open = || -> io::Result<_> {
            let mut text = BufReader::new(fs_err::File::open(path)?);
            let mark = "\u{feff}".as_bytes();
            if text.fill_buf()?.starts_with(mark) {
                text.consume(mark.len());
            }
            Ok(text)
        };
        Ok(Self { text: open().map_err(|error| unusable(path, error))?, path: path.to_owned() })
    }

    pub fn translate(self, root: &Path, output: impl Write) -> Result<()> {
        let toolchain = Toolchain::at(root).map_err(|error| Error::new(error.to_string()))?;
        let (mut output, mut written) = (BufWriter::new(output), Ok(()));
        let mut separator = "";
        output.write_all(b"[")?;
        let each = Each(|mut entry: Entry| {
            // One entry that cannot be read must not cost an editor all the others.
            if let Err(cause) = entry.translate(&toolchain) {
                report::warn(format_args!(
                    "the command for {} is left as it is: {cause}",
                    entry.file.display()
                ));
            }
            let text = serde_json::to_string_pretty(&entry).expect("it was read from JSON");
            written = write!(output, "{}\n{text}", std::mem::replace(&mut separator, ","));
            written.is_ok()
        });
        let mut json = serde_json::Deserializer::from_reader(self.text);
        let read = json.deserialize_seq(each).and_then(|()| json.end());
        written?;
        read.map_err(|error| unusable(&self.path, error))?;
        output.write_all(b"\n]\n")?;
        Ok(output.flush()?)
    }
}

impl Entry {
    fn translate(&mut self, toolchain: &Toolchain) -> std::result::Result<(), Box<dyn std::error::Error>> {
        let words = self.arguments.clone().or_else(|| shlex::split(self.command.as_deref()?));
        let words: Vec<_> =
            words.ok_or("it is missing, or a quote is not closed")?.into_iter().map(OsString::from).collect();
        if let Some(words) = cuclang_cc::compdb::translate(toolchain, &words, &self.file, &self.directory)? {
            let words =
                words.into_iter().map(|word| word.into_string().map_err(|_| "JSON cannot hold its bytes"));
            (self.arguments, self.command) = (Some(words.collect::<std::result::Result<_, _>>()?), None);
        }
        Ok(())
    }
}

/// Hands each entry of a list to a function, for as long as that returns true.
struct Each<F>(F);

impl<'de, F: FnMut(Entry) -> bool> Visitor<'de> for Each<F> {
    type Value = ();

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("a list of commands")
    }

    fn visit_seq<A: SeqAccess<'de>>(mut self, mut entries: A) -> std::result::Result<(), A::Error> {
        while let Some(entry) = entries.next_element()? {
            if !(self.0)(entry) {
                return Err(de::Error::custom("stopped"));
            }
        }
        Ok(())
    }
}

fn unusable(path: &Path, cause: impl fmt::Display) -> Error {
    Error::bad_request(format!("{} is no compilation database", path.display()))
        .because(cause)
        .hint("CMake writes one with -DCMAKE_EXPORT_COMPILE_COMMANDS=ON")
}
