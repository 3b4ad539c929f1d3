//! Turns the nvcc entries of a compilation database into entries for clang.

use std::env;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use crate::base::error::{Error, Result};
use crate::launcher::{translate, words};
use crate::toolchain::Toolchain;

#[derive(Serialize, Deserialize)]
pub struct Entry {
    directory: PathBuf,
    file: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    command: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    arguments: Option<Vec<String>>,
    #[serde(flatten)]
    others: serde_json::Map<String, serde_json::Value>,
}

pub fn read(path: &Path) -> Result<Vec<Entry>> {
    let unusable = |cause: String| {
        Error::bad_request(format!("{} is no compilation database", path.display()))
            .because(cause)
            .hint("CMake writes one with -DCMAKE_EXPORT_COMPILE_COMMANDS=ON")
    };
    let text = fs_err::read_to_string(path).map_err(|error| unusable(error.to_string()))?;
    serde_json::from_str(text.trim_start_matches('\u{feff}')).map_err(|error| unusable(error.to_string()))
}

impl Entry {
    /// Leaves an entry for any other compiler as it is.
    pub fn translate(&mut self, toolchain: &Toolchain) -> Result<()> {
        let words = self
            .arguments
            .clone()
            .unwrap_or_else(|| words::split(self.command.as_deref().unwrap_or_default()));
        // It may follow a wrapper such as ccache.
        let mut programs = words.iter().take_while(|word| !word.starts_with('-'));
        let Some(nvcc) = programs.position(|word| Path::new(word).ends_with("nvcc")) else { return Ok(()) };
        let directory = env::current_dir()?.join(&self.directory);
        let translated =
            translate::compile_command(&words[nvcc + 1..], &self.file, &directory, &toolchain.root);
        let failed =
            |error| Error::from(error).context(format!("could not translate the command for {}", self.file));
        if let Some(arguments) = translated.map_err(failed)? {
            (self.command, self.arguments) = (None, Some(arguments));
        }
        Ok(())
    }
}
