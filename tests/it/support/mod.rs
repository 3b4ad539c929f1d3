//! An isolated project and store, and the means to run cuclang in them.

pub mod channel;
pub mod registry;
pub mod release;
pub mod server;
pub mod vendors;

use std::ffi::OsStr;
use std::fs;
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::Command;

use cuclang_cc::toolchain::project::INPUTS;
use tempfile::TempDir;

use channel::Channel;
use server::Server;

pub const MANIFEST: &str = "[llvm]\nversion = \"22\"\n[cuda]\nversion = \"12.9\"\narchs = [\"sm_90\"]\n";

pub fn manifest(llvm: &str, cuda: &str) -> String {
    format!("[llvm]\n{llvm}\n[cuda]\narchs = 'sm_90'\n{cuda}\n")
}

/// The name, mode, and link target or checksum of everything in a folder.
pub fn listing(dir: &Path) -> String {
    let script = r"{ find . -printf '%p %m %l\n'; find . -type f -exec cksum {} +; } | sort";
    Command::new("sh").args(["-c", script]).current_dir(dir).finish().succeeds().stdout
}

pub struct Project {
    scratch: TempDir,
    pub dir: PathBuf,
    pub home: PathBuf,
    pub mirror: String,
}

pub struct Finished {
    pub status: Option<i32>,
    pub stdout: String,
    pub stderr: String,
}

impl Project {
    pub fn new(manifest: &str, mirror: &str) -> Self {
        let scratch = tempfile::tempdir().unwrap();
        // Every test thereby checks that no path is taken for shell or flag syntax.
        let dir = scratch.path().canonicalize().unwrap().join("a b,'$(c)");
        fs::create_dir(&dir).unwrap();
        let project = Self { home: dir.join("home"), dir, mirror: mirror.to_owned(), scratch };
        project.write("cuclang.toml", manifest);
        project.write("config.toml", "");
        project
    }

    /// A locked project on a server of generated packages.
    pub fn served(manifest: &str, channel: &Channel) -> (Self, Server) {
        let server = Server::start(channel.files());
        let project = Self::new(manifest, &server.url);
        project.run(["lock"]).succeeds();
        (project, server)
    }

    pub fn write(&self, name: &str, text: &str) {
        let path = self.dir.join(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, text).unwrap();
    }

    pub fn file_url(&self, name: &str) -> String {
        url::Url::from_file_path(self.dir.join(name)).unwrap().into()
    }

    pub fn read(&self, name: &str) -> String {
        fs::read_to_string(self.dir.join(name)).unwrap()
    }

    pub fn cuclang(&self, arguments: impl IntoIterator<Item: AsRef<OsStr>>) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_cuclang"));
        self.prepare(command.args(arguments));
        command
    }

    /// Gives a command the project's folder, store and settings.
    pub fn prepare<'a>(&self, command: &'a mut Command) -> &'a mut Command {
        command.env("CUCLANG_CONFIG", self.dir.join("config.toml")).env("NETRC", self.dir.join("netrc"));
        command.env("CUCLANG_HOME", &self.home).env("CUCLANG_MIRROR", &self.mirror).env("NO_COLOR", "1");
        command.current_dir(&self.dir)
    }

    /// A script, in which `$0` is cuclang, run by someone who is not root and who owns the project.
    pub fn as_another_user(&self, script: &str) -> Command {
        let mut shell = Command::new("sh");
        if rustix::process::geteuid().is_root() {
            Command::new("chown").args(["-R", "4321"]).arg(self.scratch.path()).finish().succeeds();
            shell.uid(4321).gid(4321);
        }
        self.prepare(shell.args(["-ec", script, env!("CARGO_BIN_EXE_cuclang")]));
        shell
    }

    pub fn run(&self, arguments: impl IntoIterator<Item: AsRef<OsStr>>) -> Finished {
        self.cuclang(arguments).finish()
    }

    pub fn prefix(&self) -> PathBuf {
        self.run(["prefix"]).succeeds().stdout.trim_end().into()
    }

    /// The folder that holds the toolchain's files, into which the project's own may be links.
    pub fn whole_root(&self) -> PathBuf {
        let description = self.prefix().join("share/cuclang/toolchain.json").canonicalize().unwrap();
        description.ancestors().nth(3).unwrap().into()
    }

    /// The names in one folder of the store.
    pub fn stored(&self, folder: &str) -> Vec<PathBuf> {
        let entries = fs::read_dir(self.home.join("v1").join(folder)).into_iter().flatten();
        entries.map(|entry| entry.unwrap().path()).collect()
    }

    #[track_caller]
    pub fn assert_nothing_installed(&self) {
        assert_eq!(
            ["environments", "toolchains", "staging"].map(|it| self.stored(it)).concat(),
            [] as [&Path; 0]
        );
    }
}

/// A toolchain with packages takes 100 MB of its own, which would pile up in a store that tests share.
impl Drop for Project {
    fn drop(&mut self) {
        let is_own = |state: &PathBuf| {
            fs::read_link(state.join(INPUTS[0])).is_ok_and(|it| it.starts_with(self.scratch.path()))
        };
        for state in self.stored("states").into_iter().filter(is_own) {
            let _ = fs::remove_dir_all(self.home.join("v1/environments").join(state.file_name().unwrap()));
        }
    }
}

pub trait Finish {
    fn finish(&mut self) -> Finished;
}

impl Finish for Command {
    fn finish(&mut self) -> Finished {
        let output = self.output().unwrap();
        let text = |bytes: &[u8]| String::from_utf8_lossy(bytes).into_owned();
        Finished { status: output.status.code(), stdout: text(&output.stdout), stderr: text(&output.stderr) }
    }
}

impl Finished {
    #[track_caller]
    pub fn succeeds(self) -> Self {
        self.exits(0, &[])
    }

    /// Asserts the exit status, and that each phrase was printed.
    #[track_caller]
    pub fn exits(self, status: i32, phrases: &[&str]) -> Self {
        let printed = self.stdout_and_stderr();
        assert_eq!(self.status, Some(status), "{printed}");
        for phrase in phrases {
            assert!(printed.contains(phrase), "{phrase:?} is not in:\n{printed}");
        }
        self
    }

    pub fn stdout_and_stderr(&self) -> String {
        format!("{}{}", self.stdout, self.stderr)
    }

    pub fn json(&self) -> serde_json::Value {
        serde_json::from_str(&self.stdout).unwrap()
    }
}
