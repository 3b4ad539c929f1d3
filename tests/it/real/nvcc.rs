//! The nvcc front, beside NVIDIA's nvcc.

use std::collections::BTreeMap;
use std::os::unix::fs::OpenOptionsExt;
use std::os::unix::process::ExitStatusExt;
use std::path::Path;
use std::process::Command;
use std::time::Duration;
use std::{fs, thread};

use itertools::Itertools;
use rustix::process::{Pid, Signal, kill_process};

use super::{COMPONENTS, DEFAULT, case, project};
use crate::support::{Finish, Finished, Project};

/// Each is a script, which runs in a new folder with `a.cu`, `b.cu` and `c.cpp`.
const COMMAND_LINES: &[&str] = &[
    "nvcc -arch=sm_80 -c a.cu",
    "nvcc --gpu-architecture compute_75 -c a.cu -o x.o",
    "nvcc -arch=sm_90a -c a.cu",
    "nvcc -arch=compute_80 -code=sm_80,sm_86,compute_80 -fatbin a.cu",
    "nvcc -gencode arch=compute_70,code=sm_75 -gencode=arch=compute_90,code=[sm_90,compute_90] -t 0 -c a.cu",
    r#"nvcc --generate-code 'arch=compute_80,code="sm_80,compute_80"' -arch=sm_120 -c a.cu"#,
    "nvcc -arch=all-major --threads 2 -fatbin a.cu",
    "mkdir out; nvcc -arch=sm_86 -ptx a.cu b.cu -odir out; nvcc -arch=sm_90a --cubin a.cu",
    "nvcc -arch=sm_80 -ptx a.cu; nvcc -arch=sm_86 -cubin a.ptx",
    "nvcc -arch=sm_80 -G -c a.cu -MD; nvcc -arch=sm_80 -lineinfo -c b.cu -MMD -MF deps -MT t",
    "nvcc -arch=sm_80 -M a.cu -o a.deps; nvcc -arch=sm_80 -E a.cu -o a.ii",
    "nvcc -arch=sm_80 -dc a.cu b.cu; nvcc -arch=sm_80 -dlink a.o b.o; nvcc -arch=sm_80 a.o b.o a_dlink.o c.cpp",
    "nvcc -arch=sm_90 -rdc=true -lib a.cu b.cu -o libk.a; nvcc -arch=sm_90 -dw b.cu",
    "nvcc -arch=sm_80 -shared -Xcompiler -fPIC,-Wall -Xlinker -soname=k -cudart shared a.cu c.cpp -o k.so",
    "echo '-arch sm_89 -c' > f; NVCC_PREPEND_FLAGS='-o y.o' NVCC_APPEND_FLAGS=--options-file=f nvcc a.cu",
    "nvcc -arch=sm_80 --dryrun a.cu",
    "nvcc -arch=sm_80 -c a.cu b.cu -o x.o",
    "nvcc -arch=compute_80 -cubin a.cu",
    "nvcc -gencode arch=compute_80,code=sm_80 -gencode arch=compute_90,code=sm_90 -ptx a.cu",
    "nvcc -arch=sm_80 -Wall -c a.cu",
];

fn real_nvcc(cuda: &str) -> Project {
    let project = project("tests/nvcc");
    let manifest = project.read("cuclang.toml");
    project.write("cuclang.toml", &format!("{manifest}\n[cuda]\nversion = \"{cuda}\"\n"));
    project
}

/// Whether the script succeeded, and each file with the device code that it holds.
fn products(root: &Path, cuobjdump: &Path, script: &str) -> (bool, BTreeMap<String, Vec<String>>) {
    let dir = tempfile::tempdir().unwrap();
    for (file, text) in
        [("a.cu", "__global__ void a() {}"), ("b.cu", "__global__ void b() {}"), ("c.cpp", "int main() {}")]
    {
        fs::write(dir.path().join(file), text).unwrap();
    }
    let run = |script: &str| {
        let mut shell = Command::new("sh");
        shell
            .args(["-ec", script])
            .current_dir(&dir)
            .env("PATH", format!("{}/bin:/usr/bin:/bin", root.display()));
        shell.finish()
    };
    let images = |file: &str| {
        let listing =
            Command::new(cuobjdump).args(["-lelf", "-lptx", "-all"]).arg(dir.path().join(file)).finish();
        let text = String::from_utf8_lossy(&fs::read(dir.path().join(file)).unwrap()).into_owned();
        let target = text.lines().filter(|line| file.ends_with(".ptx") && line.starts_with(".target"));
        let embedded = listing.stdout.lines().filter_map(|line| Some(line.rsplit_once("sm_")?.1));
        embedded.chain(target).map(str::to_owned).sorted().dedup().collect()
    };
    let succeeded = run(script).status == Some(0);
    (succeeded, run("find . -type f").stdout.lines().map(|file| (file.to_owned(), images(file))).collect())
}

#[test]
fn command_lines_give_the_files_and_architectures_that_nvcc_does() {
    let (front, nvidia) = (project(COMPONENTS).prefix(), real_nvcc("12.9").prefix());
    let cuobjdump = front.join("bin/cuobjdump");
    let mut images = 0;
    for script in COMMAND_LINES {
        let wanted = products(&nvidia, &cuobjdump, script);
        assert_eq!(products(&front, &cuobjdump, script), wanted, "{script}");
        images += wanted.1.values().flatten().count();
    }
    assert!(images > 40);
}

#[test]
fn every_documented_option_is_known() {
    let options = |help: Finished| {
        let lines = help.stdout.lines().filter(|line| line.starts_with("--") && line.contains("(-"));
        let names = |line: &str| {
            (line.split(' ').next().unwrap().to_owned(), line.split(['(', ')']).nth(1).unwrap().to_owned())
        };
        lines.map(names).collect_vec()
    };
    let known = options(project(DEFAULT).within("nvcc --help", &[]));
    for cuda in ["12.9", "13.2"] {
        let documented = options(real_nvcc(cuda).within("nvcc --help", &[]));
        assert!(documented.len() > 100);
        assert_eq!(
            documented.iter().filter(|option| !known.contains(option)).collect_vec(),
            [] as [&(String, String); 0]
        );
    }
}

#[test]
fn options_shape_device_code_as_in_nvcc() {
    let project = project(DEFAULT);
    let source =
        "__global__ void k(float* p) { p[0] = p[1] * p[2] + p[3]; p[4] = p[5] / p[6]; p[7] = sqrtf(p[8]); }";
    project.write("a.cu", source);
    let cases: [(&str, &[&str]); 7] = [
        ("-O0 -Xcompiler -ffast-math", &["fma.rn.f32", "div.rn.f32", "sqrt.rn.f32"]),
        ("--use_fast_math", &["fma.rn.ftz", "div.approx.ftz", "sqrt.approx.ftz"]),
        ("--ftz=false --prec-sqrt=true --use_fast_math", &["div.approx.f32", "sqrt.rn.f32"]),
        ("-fmad=false -prec-div=false", &["mul.rn.f32", "div.full.f32"]),
        ("-ftz true", &["div.rn.ftz"]),
        ("-lineinfo", &[".loc", "sm_80\n"]),
        ("-G", &["sm_80, debug", "__local_depot"]),
    ];
    for (options, instructions) in cases {
        project.within(&format!("nvcc -ptx a.cu -o - {options}"), &[]).exits(0, instructions);
    }
    assert!(!project.within("nvcc -ptx a.cu -o -", &[]).stdout.contains("__local_depot"));
    project.within("nvcc -c a.cu -maxrregcount 32 -Xptxas -v", &[]).exits(0, &["registers"]);
}

#[test]
fn a_per_thread_default_stream_covers_launches_and_calls() {
    let project = project(DEFAULT);
    project.write("a.cu", "__global__ void k() {}\nvoid f() { k<<<1, 1>>>(); cudaStreamSynchronize(0); }");
    for command in ["nvcc --default-stream per-thread", "clang++ -DCUDA_API_PER_THREAD_DEFAULT_STREAM"] {
        project.within(&format!("{command} -c a.cu"), &[]).succeeds();
        assert!(
            project.holds("a.o", "cudaLaunchKernel_ptsz")
                && project.holds("a.o", "cudaStreamSynchronize_ptsz")
        );
    }
}

#[test]
fn macros_and_dependencies_cover_every_pass() {
    let project = project(DEFAULT);
    let source = r#"#if __CUDA_ARCH__ == 900
        #include "new gpu.h"
        #elif !defined(__CUDA_ARCH__)
        #include "host.h"
        #endif
        constexpr int archs[] = {__CUDA_ARCH_LIST__};
        static_assert(archs[0] == 800 && archs[1] == 900 && __CUDACC_VER_MAJOR__ == 12 && __CUDACC_VER_MINOR__ == 9);"#;
    for (file, text) in [("a.cu", source), ("new gpu.h", ""), ("host.h", "")] {
        project.write(file, text);
    }
    project.within("clang++ -Werror -c a.cu", &[]).succeeds();
    project.within("nvcc -Werror all-warnings -c a.cu -MMD", &[]).succeeds();
    assert_eq!(project.read("a.d"), "a.o : a.cu \\\n    new\\ gpu.h \\\n    host.h\n");
}

#[test]
fn a_failed_device_pass_leaves_no_object() {
    let project = project(DEFAULT);
    project.write("a.cu", "#if __CUDA_ARCH__ == 900\n#error not there\n#endif\n#warning once\n");
    let printed = project.within("nvcc -c a.cu", &[]).exits(1, &["not there"]).stderr;
    assert!(!project.dir.join("a.o").exists(), "{printed}");
    assert_eq!(
        project.within("nvcc -arch=sm_80 -c a.cu", &[]).succeeds().stderr.matches("warning: once").count(),
        1
    );
}

#[test]
fn a_signal_ends_the_front_and_leaves_no_files() {
    let project = project(DEFAULT);
    let temporary = project.dir.join("tmp");
    fs::create_dir(&temporary).unwrap();
    // The compile waits for this header until the test closes it.
    project.write("a.cu", "#include \"pipe\"\n");
    project.within("mkfifo pipe", &[]).succeeds();
    let mut nvcc = project.bare(project.prefix().join("bin/nvcc"));
    let mut nvcc = nvcc.args(["-c", "a.cu"]).env("TMPDIR", &temporary).spawn().unwrap();
    let _pipe = loop {
        let mut writing = fs::OpenOptions::new();
        match writing.write(true).custom_flags(libc::O_NONBLOCK).open(project.dir.join("pipe")) {
            Ok(pipe) => break pipe,
            Err(_) => assert_eq!(nvcc.try_wait().unwrap(), None),
        }
        thread::sleep(Duration::from_millis(20));
    };
    assert_eq!(fs::read_dir(&temporary).unwrap().count(), 1);
    kill_process(Pid::from_child(&nvcc), Signal::TERM).unwrap();
    assert_eq!(nvcc.wait().unwrap().signal(), Some(Signal::TERM.as_raw()));
    assert_eq!(fs::read_dir(&temporary).unwrap().count(), 0);
}

#[test]
fn a_device_link_is_whole_or_fails() {
    let project = project(DEFAULT);
    let sources = [case("f_rdc_main"), case("f_rdc_lib")];
    project.within("nvcc -arch=sm_90 -dc", &sources).succeeds();
    project.within("nvcc -arch=sm_80 f_rdc_main.o f_rdc_lib.o", &[]).exits(1, &["no device code for sm_80"]);
    project.within("nvcc -arch=sm_90 f_rdc_main.o", &[]).exits(1, &["Undefined reference"]);
    project.within("clang++ f_rdc_main.o f_rdc_lib.o", &[]).exits(1, &["__cudaRegisterLinkedBinary"]);

    project.write("a.cu", "__global__ void NAME() {}");
    for name in ["one", "two"] {
        project.within(&format!("nvcc -arch=sm_90 -dc a.cu -DNAME={name} -o {name}.o"), &[]).succeeds();
    }
    project.within("nvcc -arch=sm_90 f_rdc_main.o f_rdc_lib.o one.o two.o", &[]).succeeds();
    assert!(project.holds("a.out", ".text._Z3onev") && project.holds("a.out", ".text._Z3twov"));
}

#[test]
fn no_option_is_dropped_in_silence() {
    let project = project(DEFAULT);
    project.write("a.cu", "");
    project.write("loop", "-optf loop");
    let refused = [
        ("nvcc -optix-ir", "--optix-ir is not supported"),
        ("nvcc -frobnicate", "unknown option -frobnicate"),
        ("nvcc -ftz=maybe", "choose from: true, false"),
        ("nvcc -arch=hopper", "not a GPU architecture"),
        ("nvcc -gencode sm_90", "write it like"),
        ("nvcc -optf loop", "includes itself"),
        ("clang++ -dlink", "call nvcc instead"),
    ];
    for (command, message) in refused {
        project.within(&format!("{command} a.cu"), &[]).exits(1, &[message]);
    }
    project
        .within("nvcc --dryrun -c a.cu -ccbin g++ -dlto", &[])
        .exits(0, &["-ccbin g++ has no", "--dlink-time-opt has no"]);
}

#[test]
fn clang_takes_the_options_of_nvcc_too() {
    let options =
        "-dc -G -gencode arch=compute_86,code=sm_86 -Xcompiler -fPIC,-O2 -Werror all-warnings -Xptxas -v";
    let project = project(DEFAULT);
    let jobs = project.within(&format!("clang++ -### {options}"), &[case("a_plain")]).succeeds().stderr;
    assert!(
        ["-fgpu-rdc", "sm_86", "\"-pic-level\"", "\"-Werror\""].iter().all(|flag| jobs.contains(flag)),
        "{jobs}"
    );
    assert!(!jobs.contains("sm_80"));
    project.within(&format!("clang++ {options}"), &[case("a_plain")]).exits(0, &["registers"]);
}
