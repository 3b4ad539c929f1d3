//! Real packages. Each is fetched from conda-forge once, into a mirror that the tests install from.

mod ci;
mod compiler;
mod components;
mod driver;
mod host;
mod images;
mod manual;
mod nix;
mod nvidia;
mod projects;
mod recipes;
mod sandbox;
mod shells;
mod smoke;
mod sources;

use std::collections::BTreeMap;
use std::ffi::OsStr;
use std::fs;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::LazyLock;

use object::read::elf::{Dyn, ElfFile64};
use object::{Endianness, elf};

use crate::support::{Finish, Finished, Project};

const DEFAULT: &str = "manifests/default";
const CMAKE: &str = "tests/cmake";
const COMPONENTS: &str = "tests/components";

/// Another test's install links to the same headers, which ccache would take for a change during the compile.
const LINKS_ARE_NO_CHANGE: (&str, &str) = ("CCACHE_SLOPPINESS", "include_file_ctime");

fn repository() -> &'static Path {
    env!("CARGO_MANIFEST_DIR").as_ref()
}

fn case(name: &str) -> String {
    format!("{}/tests/cases/{name}.cu", repository().display())
}

/// A project with one of the repository's manifests, on the store that these tests share.
fn project(manifest: &str) -> Project {
    let cache = Path::new(env!("CARGO_TARGET_TMPDIR"));
    let text = |extension| fs::read_to_string(repository().join(manifest).with_extension(extension)).unwrap();
    let mut project = Project::new(&text("toml"), &std::env::var("CUCLANG_MIRROR").unwrap_or_default());
    project.write("cuclang.lock", &text("lock"));
    project.home = cache.join("home");
    project.cuclang(["mirror", "--locked"]).arg(cache.join("mirror")).finish().succeeds();
    project.mirror = url::Url::from_file_path(cache.join("mirror")).unwrap().into();
    project
}

/// A program that exits with 77 found no GPU. It has not passed, and `scripts/test` counts it apart.
#[track_caller]
fn assert_right_or_not_run(finished: Finished) {
    if finished.status != Some(77) || Path::new("/dev/nvidiactl").exists() {
        finished.succeeds();
        return;
    }
    let list = Path::new(env!("CARGO_TARGET_TMPDIR")).join("not-run");
    let mut list = fs::OpenOptions::new().create(true).append(true).open(list).unwrap();
    list.write_all(format!("{}\n", std::thread::current().name().unwrap()).as_bytes()).unwrap();
}

fn program(name: &str) -> PathBuf {
    static ROOT: LazyLock<PathBuf> = LazyLock::new(|| {
        let (project, manifest) = (project(COMPONENTS), repository().join(COMPONENTS).with_extension("toml"));
        project
            .cuclang(["prefix", "--locked", "--manifest"])
            .arg(manifest)
            .finish()
            .succeeds()
            .stdout
            .trim_end()
            .into()
    });
    ROOT.join("bin").join(name)
}

#[test]
fn a_rerun_after_a_kill_gives_the_right_files() {
    let mut project = project(DEFAULT);
    project.home = project.dir.join("home");
    crate::kills::kill_and_rerun(&project, 1);
}

impl Project {
    /// Runs a command, given as words with spaces between, under `cuclang run`.
    fn within(&self, words: &str, files: &[String]) -> Finished {
        self.cuclang(["run", "--"]).args(words.split(' ')).args(files).finish()
    }

    /// A program with no environment at all.
    fn bare(&self, program: impl AsRef<OsStr>) -> Command {
        let mut command = Command::new(self.dir.join(program.as_ref()));
        command.env_clear().current_dir(&self.dir);
        command
    }

    fn holds(&self, file: &str, text: &str) -> bool {
        memchr::memmem::find(&fs::read(self.dir.join(file)).unwrap(), text.as_bytes()).is_some()
    }
}

/// The strings of an ELF file's dynamic section, by tag. `None` for any other file.
fn dynamic(file: &Path) -> Option<BTreeMap<&'static str, Vec<String>>> {
    let bytes = fs::read(file).unwrap();
    let file = ElfFile64::<Endianness>::parse(&*bytes).ok()?;
    let sections = file.elf_section_table();
    let (entries, link) = sections.dynamic(file.endian(), &*bytes).ok()??;
    let strings = sections.strings(file.endian(), &*bytes, link).unwrap();
    let tagged = |tags: &[_]| {
        let entries = entries.iter().filter(|entry| tags.contains(&entry.tag(file.endian())));
        entries
            .map(|entry| String::from_utf8_lossy(entry.string(file.endian(), strings).unwrap()).into_owned())
            .collect()
    };
    let (paths, inherited) = (tagged(&[elf::DT_RPATH, elf::DT_RUNPATH]), tagged(&[elf::DT_RPATH]));
    Some([("needed", tagged(&[elf::DT_NEEDED])), ("path", paths), ("inherited path", inherited)].into())
}

fn is_glibc(library: &str) -> bool {
    let names = ["libc.", "libm.", "libdl.", "librt.", "libpthread.", "libutil.", "libresolv.", "ld-linux"];
    names.iter().any(|name| library.starts_with(name))
}

/// Asks the real loader where each program and library of a toolchain finds what it needs.
#[track_caller]
fn assert_self_contained(root: &Path) {
    let files = ["bin", "lib"]
        .iter()
        .flat_map(|dir| fs::read_dir(root.join(dir)).unwrap())
        .map(|entry| entry.unwrap().path());
    let programs: Vec<PathBuf> =
        files.filter(|file| file.is_file() && !file.is_symlink() && dynamic(file).is_some()).collect();
    assert!(programs.len() > 15);
    // Python brings Tk, whose package leaves X11 to the host.
    let is_tk = |program: &&PathBuf| program.ends_with("wish8.6") || program.ends_with("libtk8.6.so");
    for program in programs.iter().filter(|program| !is_tk(program)) {
        let listing = Command::new("ldd").arg(program).env_remove("LD_LIBRARY_PATH").finish().stdout;
        for (library, found) in listing.lines().filter_map(|line| line.trim().split_once(" => ")) {
            let inside = Path::new(found).starts_with(root);
            assert!(inside || is_glibc(library), "{} finds {library} at {found}", program.display());
        }
    }
}
