//! What every command shares: the global options, the environment, and the way to a toolchain.

use std::path::PathBuf;
use std::{env, mem};

use clap::builder::PossibleValuesParser;

use crate::base::error::{Error, Result};
use crate::base::platform::Platform;
use crate::compat::fixes;
use crate::fetch::Fetcher;
use crate::net::{Config, Network};
use crate::project::{LockPolicy, Project};
use crate::spec::lock::Lock;
use crate::spec::manifest::{self, Manifest, Request};
use crate::store::Store;
use crate::toolchain::tree::Compiler;
use crate::toolchain::{Installer, Toolchain};

#[derive(clap::Args)]
#[command(next_help_heading = "Global options")]
pub struct Options {
    /// The manifest [default: the nearest cuclang.toml]
    #[arg(short, long, global = true, value_name = "FILE")]
    pub manifest: Option<PathBuf>,
    /// One entry of the manifest's matrix, such as llvm22-cuda12.9
    #[arg(long, global = true, value_name = "NAME")]
    pub toolchain: Option<String>,
    /// The CUDA compiler; NVIDIA's needs `nvcc = true` under [cuda]
    #[arg(long, global = true, value_enum, default_value_t)]
    pub compiler: Compiler,
    /// Fail rather than change the lock
    #[arg(long, global = true)]
    pub locked: bool,
    /// Fail rather than use the network
    #[arg(long, global = true)]
    offline: bool,
    /// Allow these registries and token services to answer without TLS
    #[arg(long, global = true, value_name = "HOST,...", require_equals = true, value_delimiter = ',')]
    plain_http: Vec<String>,
    /// Take an archive from this file, whose name ends in its SHA-256
    #[arg(long, global = true, hide = true)]
    archive: Vec<PathBuf>,
    /// Leave a fix out, to see whether it is still needed or because this LLVM has its own
    #[arg(long, global = true, hide = true, value_parser = PossibleValuesParser::new(fixes::all().map(|fix| fix.name)))]
    without_fix: Vec<String>,
}

pub struct Context {
    pub options: Options,
    pub store: Store,
    network: Network,
}

impl Context {
    pub fn new(mut options: Options) -> Result<Self> {
        let variable = |name| env::var_os(name).filter(|value| !value.is_empty());
        let home =
            variable("CUCLANG_HOME").map(PathBuf::from).or_else(|| Some(dirs::data_dir()?.join("cuclang")));
        let home = home.ok_or_else(|| {
            Error::new("there is no home folder to keep the store in").hint("set CUCLANG_HOME")
        })?;
        let mirror = variable("CUCLANG_MIRROR");
        options.manifest = options.manifest.or(variable("CUCLANG_MANIFEST").map(PathBuf::from));
        options.toolchain =
            options.toolchain.or(variable("CUCLANG_TOOLCHAIN").map(|name| name.to_string_lossy().into()));
        let config = Config::read(variable("CUCLANG_CONFIG").map(PathBuf::from))?;
        let mut network = Network::new(
            config,
            mirror.as_ref().map(|text| text.to_string_lossy()).as_deref(),
            options.offline,
        )?;
        network.plain_http = mem::take(&mut options.plain_http);
        network.local_archives = mem::take(&mut options.archive);
        Ok(Self { options, store: Store::at(&home)?, network })
    }

    pub fn fetcher(&self) -> Fetcher<'_> {
        Fetcher { store: &self.store, network: &self.network }
    }

    pub fn find_project(&self) -> Result<Option<Project>> {
        let path = match &self.options.manifest {
            Some(path) => Some(path.clone()),
            None => Manifest::find(&env::current_dir()?),
        };
        path.map(|path| Project::open(&path)).transpose()
    }

    pub fn project(&self) -> Result<Project> {
        self.find_project()?.ok_or_else(|| {
            Error::bad_request(format!("there is no {} in this folder or above it", manifest::FILE_NAME))
                .hint("run `cuclang init`, or name a manifest with --manifest")
        })
    }

    /// The one request that a command is to work on.
    pub fn request<'a>(&self, project: &'a Project) -> Result<&'a Request> {
        project.select(self.options.toolchain.as_deref())
    }

    pub fn lock(&self, project: &Project) -> Result<Lock> {
        let policy = if self.options.locked { LockPolicy::Locked } else { LockPolicy::Refresh };
        project.lock(self.fetcher(), policy).inspect(|lock| project.register(self.fetcher(), lock))
    }

    pub fn installer<'a>(
        &'a self,
        project: &'a Project,
        request: &'a Request,
        lock: &'a Lock,
    ) -> Result<Installer<'a>> {
        self.installer_for(project, request, lock, Platform::HOST)
    }

    pub fn installers_by_platform<'a>(
        &'a self,
        project: &'a Project,
        lock: &'a Lock,
    ) -> Result<Vec<Installer<'a>>> {
        let request = self.request(project)?;
        project
            .manifest
            .platforms
            .iter()
            .map(|platform| self.installer_for(project, request, lock, *platform))
            .collect()
    }

    /// The time that reproducible builds agree on, or else the start of 1970.
    pub fn source_date_epoch() -> Result<u64> {
        let text = env::var("SOURCE_DATE_EPOCH").ok().filter(|text| !text.is_empty());
        text.map_or(Ok(0), |text| text.trim().parse::<u32>().map(u64::from)).map_err(|_| {
            Error::bad_request("SOURCE_DATE_EPOCH is not a time")
                .hint("set it to a whole number of seconds since 1970")
        })
    }

    fn installer_for<'a>(
        &'a self,
        project: &'a Project,
        request: &'a Request,
        lock: &'a Lock,
        platform: Platform,
    ) -> Result<Installer<'a>> {
        let mut installer =
            project.installer(self.fetcher(), request, lock, platform, self.options.compiler)?;
        installer
            .plan
            .verdict
            .fixes
            .retain(|fix| !self.options.without_fix.iter().any(|name| name == fix.name));
        // It is not what the manifest names, so it must not take the project's own place.
        installer.owner.without_fixes = &self.options.without_fix;
        // Probing would only reject what is broken on purpose.
        installer.plan.verdict.untested.retain(|_| self.options.without_fix.is_empty());
        Ok(installer)
    }

    /// The project's toolchain, locked and installed first if need be.
    pub fn toolchain(&self) -> Result<Toolchain> {
        self.toolchain_of(&self.project()?)
    }

    pub fn toolchain_of(&self, project: &Project) -> Result<Toolchain> {
        let request = self.request(project)?;
        self.installer(project, request, &self.lock(project)?)?.in_store()
    }
}
