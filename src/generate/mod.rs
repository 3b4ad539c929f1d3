//! Files that connect other tools to a project. They name no local path, so they can be committed.

mod clangd;

use crate::manifest::Request;

#[derive(Clone, Copy, clap::ValueEnum)]
pub enum Glue {
    /// .clangd, with which clangd reads CUDA files
    Clangd,
}

impl Glue {
    /// The file's path from the manifest's folder, and its text.
    pub fn file(self, request: &Request) -> (&'static str, String) {
        match self {
            Self::Clangd => (".clangd", clangd::configuration(request)),
        }
    }
}
