//! Files that connect other tools to a project. They name no local path, so they can be committed.

mod clangd;

use std::path::{Path, PathBuf};

use itertools::Itertools;
use serde_json::Value;

use crate::base::error::{Error, Result};
use crate::net::source::Source;
use crate::net::{channels_address, own_address};
use crate::spec::manifest::Request;

#[derive(Clone, Copy, clap::ValueEnum)]
pub enum Glue {
    /// A GitHub workflow that builds without a GPU and runs on one
    Github,
    /// The same for GitLab
    Gitlab,
    /// A dev container on the toolchain's image
    Devcontainer,
    /// A job that proves that image on a GPU node
    Kubernetes,
    /// A Containerfile that builds the project on that image
    Containerfile,
    /// .envrc, with which direnv enters the toolchain
    Direnv,
    /// .clangd, with which clangd reads CUDA files
    Clangd,
    /// A flake with the toolchain as a package and a dev shell
    Nix,
}

pub struct Subject<'a> {
    pub manifest: &'a Path,
    /// Several only for CI.
    pub requests: &'a [&'a Request],
    pub image: &'a str,
}

macro_rules! template {
    ($path:literal) => {
        include_str!(concat!("../../../", $path))
    };
}

impl Glue {
    /// Each file's path and text.
    pub fn files(self, subject: &Subject) -> Result<Vec<(PathBuf, String)>> {
        let mut dir = subject.manifest.parent().expect("a file lies in a folder");
        let files: &[(&str, &str)] = match self {
            Self::Github => &[(".github/workflows/cuclang.yml", template!("containers/github.yml"))],
            Self::Gitlab => &[(".gitlab/cuclang.yml", template!("containers/gitlab.yml"))],
            Self::Devcontainer => {
                &[(".devcontainer/devcontainer.json", template!("containers/devcontainer.json"))]
            }
            Self::Kubernetes => &[("cuclang-job.yaml", template!("containers/kubernetes.yaml"))],
            Self::Containerfile => &[("Containerfile", template!("containers/Containerfile"))],
            Self::Direnv => &[(".envrc", include_str!("envrc"))],
            Self::Clangd => {
                return Ok(vec![(dir.join(".clangd"), clangd::configuration(subject.requests[0]))]);
            }
            Self::Nix => &[
                ("flake.nix", template!("nix/project-flake.nix")),
                ("cuclang.nix", template!("nix/toolchain.nix")),
            ],
        };
        if matches!(self, Self::Github | Self::Gitlab) {
            dir = dir.ancestors().find(|dir| dir.join(".git").exists()).unwrap_or(dir);
        }
        let manifest = subject.manifest.strip_prefix(dir).unwrap_or(subject.manifest);
        let values = [
            ("@MANIFEST@", self.quote(&manifest.to_string_lossy())?),
            ("@LOCK@", self.quote(&manifest.with_extension("lock").to_string_lossy())?),
            ("@IMAGE@", self.quote(subject.image)?),
            ("@TOOLCHAIN@", self.quote(&subject.requests[0].name())?),
            ("@TOOLCHAINS@", names(subject.requests).to_string()),
            ("@CHANNELS@", self.quote(channels_address().as_str().trim_end_matches('/'))?),
            ("@NVIDIA@", self.quote(own_address(&Source::Nvidia)?.as_str())?),
            ("@LLVM@", self.quote(own_address(&Source::Llvm)?.as_str())?),
        ];
        Ok(files.iter().map(|(name, template)| (dir.join(name), fill(template, &values))).collect())
    }

    pub fn next_step(self) -> &'static str {
        match self {
            Self::Github => "set the repository's variables CUCLANG_REPOSITORY and GPU_RUNNER",
            Self::Gitlab => "include it from .gitlab-ci.yml, set CUCLANG_GIT, and tag a runner `gpu`",
            Self::Devcontainer | Self::Kubernetes | Self::Containerfile => {
                "load or push the image, which `cuclang image` builds"
            }
            Self::Direnv => "run `direnv allow`",
            Self::Clangd => "start your editor under `cuclang run`, with clangd in llvm.tools",
            Self::Nix => "point the flake's input at cuclang, and run `nix develop`",
        }
    }

    /// A JSON string is also one in YAML, in a Containerfile and, but for `${`, in Nix.
    fn quote(self, text: &str) -> Result<String> {
        match self {
            Self::Direnv => Ok(shlex::try_quote(text).map_err(|error| Error::foreign(&error))?.into()),
            Self::Github | Self::Gitlab if text.contains('$') => {
                Err(Error::bad_request(format!("CI would expand the $ in {text}"))
                    .hint("rename the file or folder"))
            }
            _ => Ok(Value::from(text).to_string().replace("${", r"\${")),
        }
    }
}

pub fn names(requests: &[&Request]) -> Value {
    requests.iter().map(|request| request.name()).collect()
}

/// What is filled in is not searched again.
fn fill(template: &str, values: &[(&str, String)]) -> String {
    match values {
        [] => template.to_owned(),
        [(mark, value), others @ ..] => template.split(mark).map(|part| fill(part, others)).join(value),
    }
}
