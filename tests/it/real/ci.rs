//! Generated files, checked by their services' linters and played by a small runner.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use serde_json::Value;

use super::{CMAKE, DEFAULT, program, project, repository};
use crate::support::release::SERVER;
use crate::support::{Finish, Finished, Project};

const TOOLCHAIN: &str = "llvm22-cuda12.9";
const LISTS: &str = "cmake_minimum_required(VERSION 3.24)\nproject(a CUDA)\nadd_executable(app a.cu)\n\
    enable_testing()\nadd_test(NAME own_test COMMAND app)\n";

/// A machine with neither Rust nor cuclang, which forgets all but its caches and artifacts after each job.
struct Runner {
    project: Project,
    work: PathBuf,
    variables: BTreeMap<String, String>,
}

impl Runner {
    /// The project lies in a folder of its repository.
    fn new(kind: &str) -> Self {
        let project = project(CMAKE);
        project.write("a.cu", "__global__ void k() {}\nint main() {}");
        project.write("CMakeLists.txt", LISTS);
        let gather =
            "mkdir -p repository/.git 'repository/a b' kept; mv *.cu *.txt cuclang.* 'repository/a b'";
        Command::new("sh").args(["-ec", gather]).current_dir(&project.dir).finish().succeeds();
        project
            .run(["generate", kind, "--release", &SERVER.url, "-m", "repository/a b/cuclang.toml"])
            .succeeds();
        Self { work: project.dir.with_file_name("work"), project, variables: BTreeMap::new() }
    }

    fn start_job(&mut self, variables: &Value) {
        let _ = fs::remove_dir_all(&self.work);
        fs::create_dir_all(self.work.join("project")).and(fs::create_dir(self.work.join("home"))).unwrap();
        let own = [
            ("HOME", "home"),
            ("RUNNER_TEMP", "home"),
            ("CI_PROJECT_DIR", "project"),
            ("GITHUB_ENV", "env"),
            ("GITHUB_PATH", "path"),
        ];
        self.variables =
            own.map(|(name, path)| (name.into(), self.work.join(path).display().to_string())).into();
        self.set(variables);
    }

    fn set(&mut self, variables: &Value) {
        for (name, value) in variables.as_object().into_iter().flatten() {
            let text = value.as_str().map_or(value.to_string(), str::to_owned);
            self.variables.insert(name.clone(), text.replace("${{ matrix.toolchain }}", TOOLCHAIN));
        }
    }

    fn shell(&self, script: &str) -> Finished {
        let read = |name| fs::read_to_string(self.work.join(name)).unwrap_or_default();
        let mut shell = Command::new("bash");
        shell.args(["-ec", script]).current_dir(self.work.join("project")).env_clear().envs(&self.variables);
        shell
            .env("PATH", read("path").replace('\n', ":") + "/usr/bin:/bin")
            .env("OUTSIDE", &self.project.dir);
        shell.envs(read("env").lines().filter_map(|line| line.split_once('=')));
        shell.env("CUCLANG_MIRROR", &self.project.mirror).finish()
    }

    fn check_out(&self) {
        self.shell("cp -rT \"$OUTSIDE/repository\" .").succeeds();
    }

    fn save(&self, paths: &str) {
        self.shell(&format!("tar -rPf \"$OUTSIDE/kept/{}\" {paths}", paths.len())).succeeds();
    }

    fn restore(&self, paths: &str) {
        self.shell(&format!("f=\"$OUTSIDE/kept/{}\"; [ ! -e \"$f\" ] || tar -xPf \"$f\"", paths.len()))
            .succeeds();
    }

    fn document(&self, file: &str) -> Value {
        serde_yaml::from_str(&self.project.read(&format!("repository/{file}"))).unwrap()
    }
}

fn items(list: &Value) -> impl Iterator<Item = &str> {
    list.as_array().unwrap().iter().map(|item| item.as_str().unwrap())
}

/// Where there is no GPU, the check for one must fail, and the user's test is still tried.
fn despite_no_gpu(script: &str) -> String {
    let check = "cuclang smoke --require-gpu";
    script.replace(check, &format!("if {check}; then [ -e /dev/nvidiactl ]; fi"))
}

fn assert_tested_from_caches(log: &str) {
    assert!(log.contains("own_test") && log.contains("100% tests passed"), "{log}");
    assert_eq!((log.matches("Fetching").count(), log.matches("Building CUDA").count()), (1, 1), "{log}");
}

#[test]
fn the_github_workflow_builds_and_carries_the_tests() {
    let (mut runner, mut log) = (Runner::new("github"), String::new());
    Command::new(program("actionlint"))
        .current_dir(runner.project.dir.join("repository"))
        .finish()
        .succeeds();
    let workflow = runner.document(".github/workflows/cuclang.yml");
    for job in ["build", "gpu"].map(|name| &workflow["jobs"][name]) {
        runner.start_job(&workflow["env"]);
        let mut saved = Vec::new();
        for step in job["steps"].as_array().unwrap() {
            runner.set(&step["env"]);
            let paths = step["with"]["path"].as_str().unwrap_or_default().replace('\n', " ");
            match step["uses"].as_str().and_then(|action| action.split(['/', '@']).nth(1)) {
                None => {
                    log += &runner
                        .shell(&despite_no_gpu(step["run"].as_str().unwrap()))
                        .succeeds()
                        .stdout_and_stderr()
                }
                Some("checkout") => runner.check_out(),
                Some("upload-artifact") => runner.save(&paths),
                Some("download-artifact") => runner.restore("built.tar"),
                Some("cache") => {
                    runner.restore(&paths);
                    saved.push(paths);
                }
                Some(other) => panic!("the runner lacks {other}"),
            }
        }
        saved.iter().filter(|_| job["needs"].is_null()).for_each(|paths| runner.save(paths));
    }
    assert_tested_from_caches(&log);
}

#[test]
fn the_gitlab_pipeline_builds_and_carries_the_tests() {
    let (mut runner, mut log) = (Runner::new("gitlab"), String::new());
    let files = [".gitlab-ci.yml", ".gitlab/cuclang.yml"];
    let mut schema = Command::new(repository().join("scripts/python"));
    schema.args(["-m", "check_jsonschema", "--builtin-schema=vendor.gitlab-ci"]).args(files);
    schema.current_dir(runner.project.dir.join("repository")).finish().succeeds();
    let pipeline = runner.document(runner.document(files[0])["include"][0]["local"].as_str().unwrap());
    let (shared, build) = (&pipeline[".cuclang"], &pipeline["cuclang-build"]);
    let kept = shared["cache"].as_array().unwrap().iter().chain([&build["artifacts"]]);
    let kept = kept.flat_map(|it| items(&it["paths"])).collect::<Vec<_>>().join(" ");
    for job in [build, &pipeline["cuclang-gpu"]] {
        runner.start_job(&shared["variables"]);
        runner.set(&serde_json::json!({"CUCLANG_TOOLCHAIN": TOOLCHAIN, "GPU_RUNNER": "gpu"}));
        runner.check_out();
        runner.restore(&kept);
        let lines: Vec<_> = items(&shared["before_script"]).chain(items(&job["script"])).collect();
        log += &runner.shell(&despite_no_gpu(&lines.join("\n"))).succeeds().stdout_and_stderr();
        job["needs"].is_null().then(|| runner.save(&kept));
    }
    assert_tested_from_caches(&log);
}

#[test]
fn containers_install_the_pinned_release_unless_they_have_an_image() {
    let project = project(DEFAULT);
    for kind in ["devcontainer", "kubernetes"] {
        project.run(["generate", kind, "--release", &SERVER.url]).succeeds();
    }
    let settings = project.read(".devcontainer/devcontainer.json");
    let settings: Value = serde_json::from_str(settings.split_once('\n').unwrap().1).unwrap();
    let job = project.read("cuclang-job.yaml");
    let [map, job] =
        [0, 1].map(|n| serde_yaml::from_str::<Value>(job.split("\n---\n").nth(n).unwrap()).unwrap());
    assert_eq!(map["data"]["cuclang.lock"], project.read("cuclang.lock"));
    let command = settings["postCreateCommand"].as_str().unwrap();
    assert_eq!(
        job["spec"]["template"]["spec"]["containers"][0]["command"][2],
        format!("{command} --all --require-gpu")
    );
    let run = |command: &str| {
        let mut shell = Command::new("sh");
        shell.args(["-c", &command.replace("/usr/local/bin", "bin")]).env("PATH", "bin:/usr/bin:/bin");
        project.prepare(&mut shell).finish()
    };
    run(&command.replace("echo \"", &format!("echo \"{:064}  $script\n", 0))).exits(1, &["FAILED"]);
    assert!(!project.dir.join("bin").exists());
    run(command).exits(0, &["kernel"]);

    project.run(["generate", "kubernetes", "--force", "--image=registry.example/ci:1"]).succeeds();
    assert!(
        project.holds("cuclang-job.yaml", r#" "registry.example/ci:1""#)
            && !project.holds("cuclang-job.yaml", "curl -")
    );
}

#[test]
fn workflows_name_every_toolchain_and_the_repositorys_own_pass_actionlint() {
    let project = Project::new(include_str!("../../../manifests/matrix.toml"), "file:///nowhere");
    project.write("cuclang.lock", include_str!("../../../manifests/matrix.lock"));
    project.write("Makefile", "check := 0\napp:\ntests test: app\n");
    project.write(".gitlab-ci.yml", "mine");
    for kind in ["github", "gitlab"] {
        project.run(["generate", kind, "--release", &SERVER.url]).succeeds();
    }
    assert_eq!(project.read(".gitlab-ci.yml"), "mine");
    for entry in project.run(["matrix"]).succeeds().json()["include"].as_array().unwrap() {
        for file in [".github/workflows/cuclang.yml", ".gitlab/cuclang.yml"] {
            assert!(
                project.holds(file, entry["toolchain"].as_str().unwrap())
                    && project.holds(file, "run -- make test")
            );
        }
    }
    // actionlint checks an action's file where a workflow calls it.
    let caller = "on: push\njobs:\n  a:\n    runs-on: ubuntu-24.04\n    steps:\n      - uses: ./\n";
    project.write(".git/HEAD", "");
    project.write(".github/workflows/caller.yml", caller);
    for file in ["action.yml", ".github/workflows/release.yml"] {
        fs::copy(repository().join(file), project.dir.join(Path::new(file))).unwrap();
    }
    Command::new(program("actionlint")).current_dir(&project.dir).finish().succeeds();
}
