//! A bubblewrap sandbox that holds a toolchain, a project, and a shell with basic tools.

mod driver;
pub mod namespaces;
mod signals;
mod terminal;

use std::collections::BTreeMap;
use std::env;
use std::ffi::OsString;
use std::os::fd::AsRawFd;
use std::path::{Path, PathBuf};
use std::process::{Command, ExitCode, Stdio};

use fs_err as fs;

use crate::base::error::{Error, Result};
use crate::output::contained::{self, ROOT, WORKSPACE};
use crate::spec::lock::System;
use crate::store::{FixedUmask, Shelf};
use crate::toolchain::Installer;
use crate::toolchain::tree::{SYSTEM_ROOT, Sharing, Tree};

/// They describe the terminal or choose a GPU, and hold no secret.
const ALWAYS_PASSED: [&str; 5] =
    ["COLORTERM", "CUDA_VISIBLE_DEVICES", "NO_COLOR", "SOURCE_DATE_EPOCH", "TERM"];
const NETWORK_FILES: [&str; 2] = ["/etc/hosts", "/etc/resolv.conf"];

pub struct Sandbox<'a> {
    pub installer: &'a Installer<'a>,
    pub system: &'a System,
    pub project: &'a Path,
    /// The manifest and the lock.
    pub settings: [&'a Path; 2],
    pub network: bool,
    /// The names of the variables to pass in.
    pub variables: Vec<&'a str>,
    pub readable: &'a [PathBuf],
    pub writable: &'a [PathBuf],
}

impl Sandbox<'_> {
    pub fn run(&self, command: &[OsString]) -> Result<ExitCode> {
        let project = fs::canonicalize(self.project)?;
        if dirs::home_dir()
            .and_then(|home| home.canonicalize().ok())
            .is_some_and(|home| home.starts_with(&project))
        {
            return Err(Error::bad_request(format!(
                "the project's folder, {}, holds your home folder",
                project.display()
            ))
            .hint("a sandbox would hide nothing; move the manifest into a folder of its own"));
        }
        let tree = || contained::toolchain(self.installer, Some(self.system));
        let toolchain = self.installer.variant("contained", ROOT.as_ref(), tree)?;
        let system = self.system_folder()?;
        let mut bwrap = Command::new(bubblewrap(&system)?);
        bwrap.args(["--unshare-all", "--die-with-parent", "--cap-drop", "ALL", "--hostname", "cuclang"]);
        let filter = terminal::filter()?;
        bwrap.arg("--seccomp").arg(filter.as_raw_fd().to_string());
        mount_system(&mut bwrap, &system)?;
        bwrap.args(["--proc", "/proc", "--dev", "/dev", "--tmpfs", "/tmp"]);
        bwrap.arg("--ro-bind").arg(toolchain).arg(ROOT);
        self.mount_project(&mut bwrap, &project)?;
        if self.network {
            bwrap
                .arg("--share-net")
                .args(NETWORK_FILES.iter().flat_map(|file| ["--ro-bind-try", file, file]));
        }
        let has_driver = driver::pass_in(&mut bwrap);
        // bubblewrap's own environment can be read from inside, so it gets no more than the command.
        let mut environment = self.environment()?;
        // A project's LD_PRELOAD must not reach bubblewrap itself, which runs outside.
        for (name, value) in
            self.installer.plan.request.env.keys().filter_map(|name| environment.remove_entry(name))
        {
            bwrap.args(["--setenv", &name, &value]);
        }
        bwrap.env_clear().envs(environment);
        if has_driver {
            bwrap.args(["--setenv", "LD_LIBRARY_PATH", driver::FOLDER]);
        }
        signals::supervise(bwrap.args(["--remount-ro", "/", "--"]).args(signals::RESTORE).args(command))
    }

    fn system_folder(&self) -> Result<PathBuf> {
        let (fetcher, _umask) = (self.installer.fetcher, FixedUmask::set());
        let fill = |dir: &Path| {
            Tree::system(fetcher, self.system)?.write(dir, SYSTEM_ROOT.as_ref(), Sharing::Linked)
        };
        fetcher.store.ensure_listed(Shelf::Systems, &self.system.key(), "the sandbox's tools", fill)
    }

    fn mount_project(&self, bwrap: &mut Command, project: &Path) -> Result<()> {
        let inside = |path: &Path| Some(Path::new(WORKSPACE).join(path.strip_prefix(project).ok()?));
        bwrap.arg("--bind").arg(project).arg(WORKSPACE);
        for (option, paths) in [("--bind", self.writable), ("--ro-bind", self.readable)] {
            for path in paths {
                let real = fs::canonicalize(path)?;
                bwrap.arg(option).arg(&real).arg(inside(&real).unwrap_or(real));
            }
        }
        // Through these, a command could change the toolchain, or what its next run may reach.
        for path in self.settings.into_iter().chain([self.installer.fetcher.store.root()]) {
            let real = fs::canonicalize(path)?;
            if let Some(inside) = inside(&real) {
                bwrap.arg("--ro-bind").args([real, inside]);
            }
        }
        bwrap.arg("--chdir").arg(inside(&env::current_dir()?).unwrap_or(WORKSPACE.into()));
        Ok(())
    }

    fn environment(&self) -> Result<BTreeMap<String, String>> {
        let fixed = [("HOME", "/tmp"), ("PATH", "/usr/bin"), ("PS1", r"(cuclang sandbox) \w \$ ")];
        let mut variables: BTreeMap<_, _> =
            fixed.map(|(name, value)| (name.to_owned(), value.to_owned())).into();
        let manifest = Path::new(WORKSPACE).join(self.settings[0].file_name().unwrap_or_default());
        variables.insert("CUCLANG_MANIFEST".into(), manifest.to_string_lossy().into());
        let passed = ALWAYS_PASSED.iter().chain(&self.variables);
        variables.extend(passed.filter_map(|name| Some(((*name).to_owned(), env::var(name).ok()?))));
        contained::environment(&self.installer.plan.describe(), variables)
    }
}

/// `/etc` is mounted by parts, which leaves room for the network's files.
fn mount_system(bwrap: &mut Command, system: &Path) -> Result<()> {
    for entry in fs::read_dir(system)?.chain(fs::read_dir(system.join("etc"))?) {
        let path = entry?.path();
        let inside = Path::new("/").join(path.strip_prefix(system).unwrap_or(&path));
        if path.is_symlink() {
            bwrap.arg("--symlink").args([fs::read_link(path)?, inside]);
        } else if inside != Path::new("/etc") {
            bwrap.arg("--ro-bind").args([path, inside]);
        }
    }
    Ok(())
}

/// The host's, which may have rights that ours lacks, or else the locked one.
fn bubblewrap(system: &Path) -> Result<PathBuf> {
    let path = env::var_os("PATH").unwrap_or_default();
    let mut hosts = env::split_paths(&path).filter(|dir| dir.is_absolute()).map(|dir| dir.join("bwrap"));
    let program = hosts.find(|program| program.is_file()).unwrap_or_else(|| system.join("usr/bin/bwrap"));
    let works = || {
        let mut trial = Command::new(&program);
        trial.args(["--unshare-all", "--ro-bind", "/", "/", "true"]).stderr(Stdio::null());
        trial.status().is_ok_and(|status| status.success())
    };
    match namespaces::probe() {
        Err(forbidden) if !works() => Err(forbidden.context("could not make a sandbox, so nothing was run")),
        _ => Ok(program),
    }
}
