//! Runs the commands of docs/recipes.md on the project in tests/recipes.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

use super::{COMPONENTS, LINKS_ARE_NO_CHANGE, assert_right_or_not_run, project, repository};
use crate::support::{Finish, Finished, Project};

struct Kitchen {
    project: Project,
    /// Searched after cuclang's own folder, before the host's.
    programs: PathBuf,
}

impl Kitchen {
    fn new(manifest: &str) -> Self {
        let mut project = project(manifest);
        // Build systems cannot take the punctuation that the usual folder's name has.
        let dir = project.dir.with_file_name("recipe");
        fs::rename(&project.dir, &dir).unwrap();
        project.dir = dir;
        Command::new("cp")
            .arg("-rT")
            .arg(repository().join("tests/recipes"))
            .arg(&project.dir)
            .finish()
            .succeeds();
        Self { programs: project.prefix().join("bin"), project }
    }

    #[track_caller]
    fn cook(self, heading: &str) -> Self {
        let page = fs::read_to_string(repository().join("docs/recipes.md")).unwrap();
        let section = page.split_once(&format!("\n## {heading}\n")).unwrap().1;
        self.shell(section.split("```").nth(1).unwrap().strip_prefix("sh").unwrap()).succeeds();
        self
    }

    fn shell(&self, script: &str) -> Finished {
        let own = Path::new(env!("CARGO_BIN_EXE_cuclang")).parent().unwrap();
        let host = env::var_os("PATH").unwrap();
        let path =
            env::join_paths([own.into(), self.programs.clone()].into_iter().chain(env::split_paths(&host)));
        let mut shell = Command::new("bash");
        shell.args(["-ec", script]).current_dir(&self.project.dir).env("PATH", path.unwrap());
        shell.env("CUCLANG_HOME", &self.project.home).env("CUCLANG_MIRROR", &self.project.mirror);
        shell
            .env("CCACHE_DIR", self.project.dir.join("cache"))
            .env("TORCH_EXTENSIONS_DIR", &self.project.dir);
        shell.envs([LINKS_ARE_NO_CHANGE]).env_remove("CARGO_TARGET_DIR").finish()
    }

    /// The program holds linked machine code for its kernel, and is right if there is a GPU.
    #[track_caller]
    fn assert_serves(&self, program: &str) {
        self.shell(&format!("cuobjdump --dump-resource-usage {program}"))
            .exits(0, &["sm_90", "Function _Z5applyPi"]);
        self.assert_right(&format!("./{program}"));
    }

    #[track_caller]
    fn assert_right(&self, command: &str) {
        assert_right_or_not_run(self.shell(command));
    }

    fn cuda_compiler(&self) -> Finished {
        self.shell("grep -h 'CUDA_COMPILER_ID ' build/CMakeFiles/*/CMakeCUDACompiler.cmake")
    }
}

#[test]
fn cmake_with_clang() {
    let kitchen = Kitchen::new(COMPONENTS).cook("CMake with clang++");
    kitchen.cuda_compiler().exits(0, &["Clang"]);
    kitchen.assert_serves("build/app");
    kitchen.assert_serves("build/as_cxx/whole");
    kitchen
        .shell("grep -h DATA_PTR build/CMakeFiles/*/CMakeC*Compiler.cmake")
        .exits(0, &["CXX_SIZEOF_DATA_PTR \"8\"", "CUDA_SIZEOF_DATA_PTR \"8\""]);
}

#[test]
fn cmake_and_then_clangd() {
    let kitchen = Kitchen::new(COMPONENTS).cook("CMake");
    kitchen.cuda_compiler().exits(0, &["NVIDIA"]);
    kitchen.assert_serves("build/app");

    kitchen.shell("cuclang run -- cmake -B build -DCMAKE_EXPORT_COMPILE_COMMANDS=ON").succeeds();
    let kitchen = kitchen.cook("clangd and clang-tidy");
    let database = kitchen.project.read("compile_commands.json");
    assert!(database.contains("-fgpu-approx-transcendentals") && !database.contains("--generate-code"));
    kitchen.project.write("alone.cuh", "__device__ int lane() { return threadIdx.x; }");
    for (database, file) in [(".", "main.cu"), ("build", "main.cu"), (".", "alone.cuh")] {
        let check = format!(
            "cuclang run -- clangd --compile-commands-dir={database} --check={file} --check-locations=false"
        );
        kitchen.shell(&check).exits(0, &[" 0 errors"]);
    }
    kitchen.project.write(".clangd", "mine");
    kitchen.shell("cuclang generate clangd").exits(1, &["already exists"]);
}

#[test]
fn cmake_toolchain_file() {
    Kitchen::new(COMPONENTS).cook("CMake toolchain file").assert_serves("build/app");
}

#[test]
fn make() {
    let kitchen = Kitchen::new(COMPONENTS).cook("Make");
    kitchen.assert_serves("app");
    kitchen.shell("make --question").succeeds();
}

#[test]
fn meson() {
    Kitchen::new(COMPONENTS).cook("Meson").assert_serves("build/app");
}

#[test]
fn cargo() {
    Kitchen::new(COMPONENTS).cook("Cargo").assert_serves("target/debug/app");
}

#[test]
fn ccache() {
    let kitchen = Kitchen::new(COMPONENTS).cook("ccache");
    let hits =
        |script: &str| kitchen.shell(&format!("ccache -z; cuclang run -- {script}; ccache --print-stats"));
    hits("cmake --build build --clean-first").exits(0, &["preprocessed_cache_hit\t2"]);
}

#[test]
fn bazel() {
    let kitchen = Kitchen::new(COMPONENTS).cook("Bazel");
    let lines = shlex::split(&kitchen.project.read("cuclang.bazelrc")).unwrap();
    let variable =
        |name: &str| lines.iter().find_map(|word| word.strip_prefix(&format!("--repo_env={name}="))).unwrap();
    assert_eq!(
        (variable("TF_CUDA_CLANG"), variable("HERMETIC_CUDA_COMPUTE_CAPABILITIES")),
        ("1", "compute_90")
    );
    assert!(Path::new(variable("LOCAL_CUDA_PATH")).join("nvvm/libdevice").is_dir());
    assert!(Path::new(variable("TF_SYSROOT")).join("usr/include").is_dir());
    Command::new(variable("CLANG_CUDA_COMPILER_PATH")).arg("--version").finish().exits(0, &["clang version"]);

    // As Bazel does, ask for the folders that are searched, and hold a dependency file to them.
    let (clang, headers) = (variable("CC"), variable("CPLUS_INCLUDE_PATH"));
    let listing =
        kitchen.shell(&format!("CPLUS_INCLUDE_PATH={headers} {clang} -E -xc++ -v - < /dev/null")).stderr;
    let folders = listing.lines().filter_map(|line| Path::new(line.strip_prefix(' ')?).canonicalize().ok());
    let folders: Vec<_> = folders.collect();
    let compile =
        |key| kitchen.shell(&format!("CUCLANG_BAZEL_KEY={key} {clang} -c -MD triple.cu; cat triple.d"));
    compile("old").exits(1, &["--format bazelrc"]);
    let rule = compile(variable("CUCLANG_BAZEL_KEY")).exits(0, &["stamp"]).stdout;
    for file in rule.split_whitespace().filter(|word| word.starts_with('/')) {
        let folder = Path::new(file).with_file_name("").canonicalize().unwrap();
        assert!(folders.iter().any(|searched| folder.starts_with(searched)), "{file}");
    }
}

#[test]
#[ignore = "downloads 3 GB of PyTorch; CI runs it"]
fn pytorch() {
    let scratch = tempfile::tempdir_in(env!("CARGO_TARGET_TMPDIR")).unwrap();
    let venv = scratch.path();
    Command::new("python3").args(["-m", "venv"]).arg(venv).finish().succeeds();
    let kitchen = Kitchen { programs: venv.join("bin"), ..Kitchen::new("manifests/cuda13") };
    kitchen
        .shell("pip install --no-cache-dir --no-compile torch==2.11.0 ninja numpy 'setuptools>=71'")
        .succeeds();
    let kitchen = kitchen.cook("PyTorch");
    kitchen.assert_right("python check.py");
    kitchen.assert_right("cuclang run -- python check.py inline");
}
