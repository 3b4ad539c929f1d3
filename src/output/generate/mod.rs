//! Files that connect other tools to a project. They name no local path, so they can be committed.

mod clangd;
mod release;
mod steps;

use std::path::{Path, PathBuf};

use itertools::Itertools;
use serde_json::Value;

use crate::base::error::{Error, Result};
use crate::net::source::Source;
use crate::net::{Network, channels_address, own_address};
use crate::spec::manifest::Request;
use release::Release;
use steps::Steps;

/// Debian with curl, git, Make, binutils and GCC.
const STOCK_IMAGE: &str = "buildpack-deps:trixie";
const GITLAB_JOBS: &str = ".gitlab/cuclang.yml";
const GITLAB_PIPELINE: &str = ".gitlab-ci.yml";

#[derive(Clone, Copy, clap::ValueEnum)]
pub enum Glue {
    /// A GitHub workflow that builds without a GPU and tests on one
    Github,
    /// The same for GitLab
    Gitlab,
    /// A dev container with the toolchain
    Devcontainer,
    /// A job that proves the toolchain on a GPU node
    Kubernetes,
    /// A Containerfile that builds the project on the image from `cuclang image`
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
    pub image: Option<&'a str>,
    pub release: Option<&'a str>,
    pub network: &'a Network,
}

type Values = Vec<(&'static str, String)>;

macro_rules! template {
    ($path:literal) => {
        include_str!(concat!("../../../", $path))
    };
}

impl Glue {
    /// Each file's path and text.
    pub fn files(self, subject: &Subject) -> Result<Vec<(PathBuf, String)>> {
        let mut dir = subject.manifest.parent().expect("a file lies in a folder");
        if self.is_ci() {
            dir = dir.ancestors().find(|dir| dir.join(".git").exists()).unwrap_or(dir);
        }
        let pipeline = format!("include:\n  - local: {GITLAB_JOBS}\n");
        let files: &[(&str, &str)] = match self {
            Self::Github => {
                let setup = template!("containers/github-setup.yml");
                &[(
                    ".github/workflows/cuclang.yml",
                    &template!("containers/github.yml").replace("@SETUP@\n", setup),
                )]
            }
            Self::Gitlab => {
                let count = if dir.join(GITLAB_PIPELINE).exists() { 1 } else { 2 };
                &[(GITLAB_JOBS, template!("containers/gitlab.yml")), (GITLAB_PIPELINE, &pipeline)][..count]
            }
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
        let manifest = subject.manifest.strip_prefix(dir).unwrap_or(subject.manifest);
        let values = self.values(subject, manifest)?;
        Ok(files.iter().map(|(name, template)| (dir.join(name), fill(template, &values))).collect())
    }

    pub fn is_ci(self) -> bool {
        matches!(self, Self::Github | Self::Gitlab)
    }

    fn values(self, subject: &Subject, manifest: &Path) -> Result<Values> {
        let (request, lock) = (subject.requests[0], manifest.with_extension("lock"));
        let release = || Release::read(subject.network, subject.release);
        let default = if let Self::Containerfile = self { request.image_name() } else { STOCK_IMAGE.into() };
        let image = subject.image.unwrap_or(&default);
        let mut values = vec![
            ("@MANIFEST@", self.quote(&manifest.to_string_lossy())?),
            ("@LOCK@", self.quote(&lock.to_string_lossy())?),
            ("@IMAGE@", self.quote(image)?),
        ];
        match self {
            Self::Github | Self::Gitlab => {
                let Steps { build, test } = Steps::of(&subject.manifest.with_file_name(""), request)?;
                let install = release()?.install_commands("\"$HOME/.local/bin\"");
                let line_break = if let Self::Github = self { "\n          " } else { "\n      " };
                let scripts = [("@INSTALL@", install), ("@BUILD@", build), ("@TEST@", test)];
                values.extend(scripts.map(|(mark, lines)| (mark, lines.join(line_break))));
                values.push(("@SYSTEM@", image.replace(|c: char| !c.is_ascii_alphanumeric(), "-")));
                values.push(("@TOOLCHAINS@", names(subject.requests).to_string()));
            }
            Self::Devcontainer | Self::Kubernetes => {
                // An image of cuclang's own has the toolchain already.
                let install = subject.image.is_none().then(release).transpose()?;
                let mut lines =
                    install.map_or(Vec::new(), |release| release.install_commands("/usr/local/bin"));
                let name = manifest.to_string_lossy();
                let name = shlex::try_quote(&name).map_err(|error| Error::foreign(&error))?;
                let options = if let Self::Kubernetes = self { " --all --require-gpu" } else { "" };
                lines.push(format!(
                    "cuclang smoke --locked --manifest={name} --toolchain={}{options}",
                    request.name()
                ));
                values.push(("@SMOKE@", Value::from(lines.join(" && ")).to_string()));
                for (mark, file) in [
                    ("@MANIFEST_TEXT@", subject.manifest),
                    ("@LOCK_TEXT@", &subject.manifest.with_extension("lock")),
                ] {
                    values.push((mark, Value::from(fs_err::read_to_string(file)?).to_string()));
                }
            }
            Self::Nix => {
                let archive = |archive: &release::Archive| -> Result<String> {
                    let release::Archive { processor, url, sha256 } = archive;
                    Ok(format!(
                        "{processor}-linux = {{ url = {}; sha256 = \"{sha256}\"; }};",
                        self.quote(url)?
                    ))
                };
                let archives: Vec<_> = release()?.archives.iter().map(archive).try_collect()?;
                values.extend([
                    ("@ARCHIVES@", archives.join("\n        ")),
                    ("@TOOLCHAIN@", self.quote(&request.name())?),
                    ("@CHANNELS@", self.quote(channels_address().as_str().trim_end_matches('/'))?),
                    ("@NVIDIA@", self.quote(own_address(&Source::Nvidia)?.as_str())?),
                    ("@LLVM@", self.quote(own_address(&Source::Llvm)?.as_str())?),
                ]);
            }
            Self::Containerfile | Self::Direnv | Self::Clangd => {}
        }
        Ok(values)
    }

    pub fn next_step(self) -> &'static str {
        match self {
            Self::Github => "commit it; to run the tests too, set the repository's variable GPU_RUNNER",
            Self::Gitlab => {
                "commit it, with its `include` in .gitlab-ci.yml; to run the tests too, set the variable GPU_RUNNER"
            }
            Self::Devcontainer => "open the folder in the container",
            Self::Kubernetes => "run `kubectl create -f cuclang-job.yaml`",
            Self::Containerfile => "load or push the image, which `cuclang image` builds",
            Self::Direnv => "run `direnv allow`",
            Self::Clangd => "start your editor under `cuclang run`, with clangd in llvm.tools",
            Self::Nix => "add both files to git, and run `nix develop`",
        }
    }

    /// A JSON string is also one in YAML, in a Containerfile and, but for `${`, in Nix.
    fn quote(self, text: &str) -> Result<String> {
        match self {
            Self::Direnv => Ok(shlex::try_quote(text).map_err(|error| Error::foreign(&error))?.into()),
            Self::Github | Self::Gitlab | Self::Devcontainer | Self::Kubernetes if text.contains('$') => {
                Err(Error::bad_request(format!("the service would expand the $ in {text}"))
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
