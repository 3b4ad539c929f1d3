//! Real interactive shells and direnv, driven through tmux.

use std::path::Path;
use std::process::Command;
use std::time::Duration;
use std::{env, fs, thread};

use super::{COMPONENTS, DEFAULT, case, program, project};
use crate::support::{Finish, Project};

struct Terminal<'a> {
    project: &'a Project,
    home: tempfile::TempDir,
    typed: usize,
}

impl<'a> Terminal<'a> {
    /// Each start-up file sets `CC`, which the toolchain must then override, and a mark.
    fn open(project: &'a Project, shell: &str) -> Self {
        let terminal = Self { project, home: tempfile::tempdir().unwrap(), typed: 0 };
        let home = terminal.home.path();
        fs::create_dir_all(home.join(".config/fish")).unwrap();
        for (file, hook) in
            [(".bashrc", "eval \"$(direnv hook bash)\""), (".zshrc", ""), (".config/fish/config.fish", "")]
        {
            fs::write(home.join(file), format!("export CC=mine\nalias mark='echo own-files'\n{hook}\n"))
                .unwrap();
        }
        fs::copy(program("direnv"), home.join("direnv")).unwrap();
        fs::copy(case("a_plain"), project.dir.join("kernel.cu")).unwrap();
        let own = Path::new(env!("CARGO_BIN_EXE_cuclang")).parent().unwrap().display();
        let mut tmux = terminal.tmux(&["new-session", "-d", "-x", "300", "-y", "200", shell]);
        tmux.env("PATH", format!("{own}:{}:{}", home.display(), env::var("PATH").unwrap()))
            .env("SHELL", format!("/usr/bin/{shell}"));
        tmux.env("CUCLANG_HOME", &project.home).env("CUCLANG_MIRROR", &project.mirror).finish().succeeds();
        terminal
    }

    fn tmux(&self, words: &[&str]) -> Command {
        let mut tmux = Command::new("tmux");
        tmux.arg("-S").arg(self.home.path().join("socket")).args(words);
        tmux.env_clear().env("HOME", self.home.path()).current_dir(&self.project.dir);
        tmux
    }

    /// Types a line, and waits until its shell, or one that it starts, takes the next.
    fn enter(&mut self, line: &str) -> String {
        self.typed += 1;
        self.tmux(&["send-keys", "clear", "Enter", line, "Enter"]).finish().succeeds();
        for attempt in 0..1200 {
            // A shell may discard what was typed before it started.
            if attempt % 20 == 2 {
                self.tmux(&["send-keys", &format!("echo done''{}", self.typed), "Enter"]).finish();
            }
            thread::sleep(Duration::from_millis(100));
            let screen = self.tmux(&["capture-pane", "-pJ"]).finish().stdout;
            if screen.contains(&format!("done{}", self.typed)) {
                return screen;
            }
        }
        panic!("`{line}` did not finish")
    }

    #[track_caller]
    fn assert_enters_and_leaves(&mut self, entries: &[&str], exits: &[&str]) -> String {
        let variables = |terminal: &mut Self| {
            terminal.enter("sh -c 'echo $PATH $CC $CXX $CUDA_HOME' > ~/variables");
            fs::read_to_string(terminal.home.path().join("variables")).unwrap()
        };
        let outside = variables(self);
        entries.iter().for_each(|line| drop(self.enter(line)));
        let (inside, root) = (variables(self), self.project.prefix());
        assert_eq!(inside.matches(root.to_str().unwrap()).count(), 3, "{inside}");
        assert!(inside.contains(" mine "), "{inside}");
        let screen = self.enter("rm -f kernel; clang++ kernel.cu -o kernel; mark");
        assert!(self.project.holds("kernel", "sm_90") && screen.contains("own-files"), "{screen}");
        exits.iter().for_each(|line| drop(self.enter(line)));
        assert_eq!(variables(self), outside);
        screen
    }
}

impl Drop for Terminal<'_> {
    fn drop(&mut self) {
        self.tmux(&["kill-server"]).finish();
    }
}

#[test]
fn each_shell_enters_twice_and_leaves() {
    let project = project(DEFAULT);
    project.prefix();
    for shell in ["bash", "zsh", "fish"] {
        let screen =
            Terminal::open(&project, shell).assert_enters_and_leaves(&["cuclang shell"; 2], &["exit"; 2]);
        assert!(screen.contains("(cuclang) ") && !screen.contains("(cuclang) (cuclang)"), "{screen}");
        let completions = project.run(["completions", shell]).succeeds().stdout;
        project.write("completions", &completions);
        Command::new(shell).args(["-n", "completions"]).current_dir(&project.dir).finish().succeeds();
    }
}

#[test]
fn direnv_enters_reloads_and_leaves() {
    let project = project(DEFAULT);
    project.prefix();
    project.run(["generate", "direnv"]).succeeds();
    let mut terminal = Terminal::open(&project, "bash");
    terminal.assert_enters_and_leaves(&["direnv allow"], &["cd /"]);
    terminal.enter("cd -");
    project.write("cuclang.toml", &project.read("cuclang.toml").replace("sm_90", "sm_89"));
    terminal.enter("sleep 1; touch cuclang.toml");
    assert!(terminal.enter("echo $CUDAARCHS").contains("80;89"));
}

#[test]
fn a_sandboxed_shell_outlives_an_interrupt_and_cannot_type() {
    let project = project(DEFAULT);
    let typist =
        "#include <stdio.h>\n#include <sys/ioctl.h>\nint main() { ioctl(0, TIOCSTI, \" \"); perror(0); }";
    project.write("typist.c", typist);
    let mut terminal = Terminal::open(&project, "bash");
    terminal.enter("cuclang shell --sandbox");
    terminal.tmux(&["send-keys", "sleep 100", "Enter"]).finish();
    thread::sleep(Duration::from_millis(500));
    terminal.tmux(&["send-keys", "C-c"]).finish();
    let screen = terminal.enter("clang typist.c && ./a.out");
    assert!(screen.contains("(cuclang sandbox)") && screen.contains("not permitted"), "{screen}");
}

#[test]
fn dependencies_hide_no_program_of_the_host() {
    let project = project(COMPONENTS);
    assert!(project.prefix().join("bin/clear").exists());
    let found =
        project.cuclang(["run", "--", "sh", "-c", "command -v clear; command -v cmake"]).finish().stdout;
    let is_ours = |program: &str| Path::new(program).starts_with(project.prefix());
    assert_eq!(found.lines().map(is_ours).collect::<Vec<_>>(), [false, true]);
}
