//! Several projects on one store: nothing done in one changes another.

use std::fs;
use std::path::PathBuf;
use std::process::{Command, Stdio};
use std::time::Duration;

use sha2::{Digest, Sha256};
use tar::EntryType;

use crate::support::channel::{Channel, Package};
use crate::support::server::Server;
use crate::support::{Finish, MANIFEST, Project};

const MAKEFILE: &str = "app: app.o\n\tclang app.o $(LIBS) -o app\napp.o: app.c\n\tclang -c app.c\n";
const SOURCE: &str =
    "int blas(void) __attribute__((weak));\nint main(void) { return LLVM + (blas ? blas() : 0); }";

/// Its compilers are Debian's clang, which each tells its own version, and its cuBLAS is a real library.
fn working_channel() -> Channel {
    let script = "echo 'int blas(void) { return 100; }' | cc -shared -fPIC -xc - -Wl,-soname,libcublas.so.12 -o $0; cat $0";
    let scratch = tempfile::NamedTempFile::new().unwrap();
    let library = Command::new("sh").args(["-ec", script]).arg(scratch.path()).output().unwrap().stdout;
    let cublas = Package::new("libcublas-dev", "12.9").file("lib/libcublas.so.12", &library);
    let runtime = ["cudart_static", "cudadevrt"]
        .iter()
        .fold(Package::new("cuda-cudart-dev_linux-64", "12.9.80"), |all, name| {
            all.file(&format!("targets/x86_64-linux/lib/lib{name}.a"), b"!<arch>\n")
        });
    let channel =
        Channel::minimal().with(cublas.entry("lib/libcublas.so", EntryType::Symlink, "libcublas.so.12", b""));
    ["21", "22"].iter().fold(channel.with(runtime).with(Package::new("extra", "1")), |channel, major| {
        let script = format!("#!/bin/sh\nexec clang-19 -Qunused-arguments -DLLVM={major} \"$@\"\n");
        let version = format!("{major}.1.1");
        let clang = Package::new(&format!("clang-{major}"), &version)
            .file(&format!("bin/clang-{major}"), script.as_bytes());
        channel.with_llvm(&version).with(clang)
    })
}

struct Tenant {
    project: Project,
    llvm: i32,
    has_cublas: bool,
    /// Its stable path, and the LLVM that this must hold.
    installed: Option<(PathBuf, i32)>,
    /// What its program exits with.
    built: Option<i32>,
}

impl Tenant {
    fn edit(&mut self, choice: u8) {
        (self.llvm, self.has_cublas) = (21 + i32::from(choice & 1), choice & 2 != 0);
        let mut text = MANIFEST
            .replace("22", &self.llvm.to_string())
            .replace("90", ["90", "80"][usize::from(choice & 4 != 0)]);
        text += if self.has_cublas { "libraries = 'cublas'\n" } else { "" };
        text += if choice & 8 != 0 { "[packages]\nextra = '*'" } else { "" };
        self.project.write("cuclang.toml", &text);
    }

    fn install(&mut self) {
        let root = self.project.prefix();
        assert!(self.installed.as_ref().is_none_or(|(before, _)| *before == root));
        self.installed = Some((root, self.llvm));
    }

    fn build(&mut self) {
        let libraries = if self.has_cublas { "LIBS=-Wl,--no-as-needed -lcublas" } else { "LIBS=" };
        self.project.run(["run", "make", libraries]).succeeds();
        self.built = Some(self.llvm + if self.has_cublas { 100 } else { 0 });
        self.install();
    }

    fn check(&self, history: &str) {
        if let Some((root, llvm)) = &self.installed {
            let mut compiler = Command::new(root.join("bin/clang.real"));
            let macros = compiler.args(["-E", "-dM", "-xc", "/dev/null"]).finish().stdout;
            assert!(macros.contains(&format!("#define LLVM {llvm}\n")), "{history}");
        }
        if self.built.is_some() {
            let ran = Command::new(self.project.dir.join("app")).finish();
            assert_eq!(ran.status, self.built, "{history}\n{}", ran.stderr);
        }
    }
}

/// `HISTORIES` sets how many.
#[test]
fn after_each_step_every_project_has_its_toolchain_and_its_programs_start() {
    let server = Server::start(working_channel().files());
    for seed in 0..std::env::var("HISTORIES").map_or(2u32, |count| count.parse().unwrap()) {
        let (home, mut history) = (tempfile::tempdir().unwrap(), format!("seed {seed}:"));
        let mut tenants = [(); 3].map(|()| {
            let mut project = Project::new(MANIFEST, &server.url);
            project.home = home.path().join("a store");
            project.write("Makefile", MAKEFILE);
            project.write("app.c", SOURCE);
            Tenant { project, llvm: 22, has_cublas: false, installed: None, built: None }
        });
        for step in 0..40u32 {
            let random = Sha256::digest([seed, step].map(u32::to_le_bytes).concat());
            let (number, action) = (usize::from(random[0] % 3), random[1] % 8);
            let tenant = &mut tenants[number];
            history += &format!(" {number}/{action}/{}", random[2] & 15);
            match action {
                0 | 1 => tenant.edit(random[2]),
                2 => tenant.install(),
                3 | 4 => tenant.build(),
                5 => {
                    tenant.project.run(["bundle", "--output", "b.tar"]).succeeds();
                    tenant.project.run(["install", "--from", "b.tar"]).succeeds();
                    tenant.install();
                }
                6 => drop(tenant.project.run(["store", "gc"]).succeeds()),
                _ => {
                    tenant.edit(random[2]);
                    let mut process =
                        tenant.project.cuclang(["install"]).stderr(Stdio::null()).spawn().unwrap();
                    std::thread::sleep(Duration::from_millis(random[3].into()));
                    process.kill().and_then(|()| process.wait()).unwrap();
                    tenant.install();
                }
            }
            tenants.iter().for_each(|tenant| tenant.check(&history));
        }
        tenants[0].project.run(["store", "verify", "--dry-run"]).succeeds();
    }
}

#[test]
fn an_edited_bundle_changes_only_the_project_that_takes_it() {
    let with_header = |text: &[u8]| {
        Channel::minimal().with(
            Package::new("cuda-cudart-dev_linux-64", "12.9.80")
                .file("targets/x86_64-linux/include/cuda.h", text),
        )
    };
    let (maker, server) = Project::served(MANIFEST, &with_header(b"true"));
    let (other, _server) = Project::served(MANIFEST, &with_header(b"edited"));
    // The edited files take the place of the true ones in the maker's store.
    let differing = |one: &Project, two: &Project| {
        let theirs = [one, two].map(|project| (project.prefix(), project.stored("unpacked")).1);
        theirs[0]
            .iter()
            .find(|dir| theirs[1].iter().all(|it| it.file_name() != dir.file_name()))
            .unwrap()
            .clone()
    };
    let (true_files, edited_files) = (differing(&maker, &other), differing(&other, &maker));
    fs::remove_dir_all(&true_files).and_then(|()| fs::rename(edited_files, &true_files)).unwrap();
    maker.run(["bundle", "--output", "b.tar"]).succeeds();

    let (taker, mut bystander) = (Project::new(MANIFEST, &server.url), Project::new(MANIFEST, &server.url));
    bystander.home = taker.home.clone();
    taker.cuclang(["install", "--from"]).arg(maker.dir.join("b.tar")).finish().succeeds();
    let header = |project: &Project| fs::read_to_string(project.prefix().join("include/cuda.h")).unwrap();
    assert_eq!([header(&taker), header(&bystander)], ["edited", "true"]);
}

#[test]
fn a_read_only_checkout_builds_elsewhere() {
    let (project, _server) = Project::served(MANIFEST, &working_channel());
    project.write("app.c", SOURCE);
    let mut bwrap = Command::new("bwrap");
    bwrap
        .args(["--dev-bind", "/", "/", "--ro-bind"])
        .args([&project.dir; 2])
        .arg("--bind")
        .args([&project.home; 2]);
    bwrap.args([env!("CARGO_BIN_EXE_cuclang"), "run", "sh", "-c", "clang app.c -o home/app && home/app"]);
    project.prepare(&mut bwrap).finish().exits(22, &[]);
}
