//! How many tools run at once, and what a signal leaves.

use std::os::unix::process::ExitStatusExt;
use std::process::Child;
use std::time::{Duration, Instant};
use std::{fs, thread};

use rustix::process::{Pid, Signal, kill_process};

use super::{Bench, COMPILERS};

const FOUR: &str = "-gencode arch=compute_75,code=sm_75 -gencode arch=compute_80,code=sm_80 \
                    -gencode arch=compute_86,code=sm_86 -gencode arch=compute_90,code=sm_90";

impl Bench {
    /// Starts a script whose passes all wait for a header that never comes.
    fn start_stuck(&self, script: &str) -> Child {
        self.project.write("a.cu", "#include \"pipe\"\n");
        self.shell("test -p pipe || mkfifo pipe; mkdir -p tmp").succeeds();
        self.command(script).env("TMPDIR", self.project.dir.join("tmp")).spawn().unwrap()
    }

    /// How many processes in this folder have this word in their command lines.
    fn count(&self, word: &str) -> usize {
        let is_ours = |process: &fs::DirEntry| {
            fs::read_link(process.path().join("cwd")).is_ok_and(|cwd| cwd == self.project.dir)
                && fs::read(process.path().join("cmdline"))
                    .is_ok_and(|line| String::from_utf8_lossy(&line).contains(word))
        };
        fs::read_dir("/proc").unwrap().flatten().filter(is_ours).count()
    }

    /// The number of such processes, once it has reached `least` and has had time to pass it.
    fn settled(&self, word: &str, least: usize) -> usize {
        let start = Instant::now();
        while self.count(word) < least && start.elapsed() < Duration::from_secs(60) {
            thread::sleep(Duration::from_millis(20));
        }
        thread::sleep(Duration::from_millis(500));
        self.count(word)
    }
}

fn end(mut child: Child, signal: Signal) -> Option<i32> {
    kill_process(Pid::from_child(&child), signal).unwrap();
    child.wait().unwrap().signal()
}

#[test]
fn passes_run_at_once_as_far_as_the_jobserver_or_the_machine_allows() {
    let bench = Bench::new();
    let cores = thread::available_parallelism().unwrap().get();
    // Make 4.4 shares its tokens through a named pipe, and earlier ones through open files.
    let cases = [
        ("make -j4", 4..=4),
        ("/usr/bin/make -j3", 3..=3),
        ("make -j4 MORE=-t2", 2..=2),
        ("make", 1..=cores),
    ];
    for (compiler, (make, allowed)) in
        COMPILERS.into_iter().flat_map(|it| cases.clone().map(|case| (it, case)))
    {
        let threads = if compiler == "nvcc" { "$(MORE)" } else { "$(MORE:-t%=--threads=%)" };
        bench.project.write("Makefile", &format!("all:\n\t+exec {compiler} {FOUR} {threads} -c a.cu\n"));
        let make = bench.start_stuck(&format!("unset TMPDIR; exec {make}"));
        let running = bench.settled("-cc1", *allowed.start());
        end(make, Signal::TERM);
        assert!(allowed.contains(&running), "{compiler}: {running} is not in {allowed:?}");
    }
}

#[test]
fn a_signal_leaves_no_child_and_no_file() {
    let bench = Bench::new();
    // The last waits in the linker, which is a child of a child of a child.
    let commands =
        ["nvcc -c a.cu", "clang++ a.cu", "nvcc a.cu", "nvcc -rdc=true b.cu -Xlinker --version-script=pipe"];
    bench.project.write("b.cu", "int main() {}");
    for (command, signal) in commands.into_iter().zip([Signal::TERM, Signal::INT, Signal::HUP, Signal::TERM])
    {
        // Tests that run in the background have inherited an ignored SIGINT.
        let driver = bench.start_stuck(&format!("exec env --default-signal {command}"));
        assert!(bench.settled(if command.contains("pipe") { "-gnu-ld" } else { "-cc1" }, 1) > 0, "{command}");
        assert_eq!(end(driver, signal), Some(signal.as_raw()));
        assert_eq!(bench.count(""), 0, "{command}");
        assert_eq!(bench.output("find tmp -mindepth 1; find . -name 'a.o*'"), "", "{command}");
    }
}

#[test]
fn a_failure_keeps_an_output_that_it_never_wrote() {
    let bench = Bench::new();
    for compiler in COMPILERS {
        bench.project.write("kept.cpp", "int main() {}");
        bench.shell(&format!("{compiler} -o kept.cpp missing.o")).exits(1, &["missing.o"]);
        assert_eq!(bench.project.read("kept.cpp"), "int main() {}");
    }
}

#[test]
fn every_pass_reads_a_source_that_can_be_read_only_once() {
    let bench = Bench::new();
    bench.project.write("b.cu", "__global__ void piped() {}");
    for source in ["/dev/stdin < b.cu", "pipe"] {
        let feed = if source == "pipe" { "mkfifo pipe; cat b.cu > pipe &" } else { "" };
        let compile = format!("clang++ -x cuda -c -o b.o {source}");
        bench.shell(&format!("rm -f b.o; {feed} {compile} && grep -q piped b.o")).succeeds();
    }
}

#[test]
fn saved_files_lie_beside_the_object_whatever_a_path_looks_like() {
    let bench = Bench::new();
    let compile = "clang++ -I/opt/pretty-print-1.0 -save-temps=obj -c a.cu -o d/a.o";
    bench.shell(&format!("mkdir d && {compile} && test -f d/a.host.ll && test ! -e a.host.ll")).succeeds();
}
