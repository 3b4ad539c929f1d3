//! The driver as nvcc. `scripts/support differential` compares it with NVIDIA's on many more command lines.

use itertools::Itertools;

use crate::real::{DEFAULT, case, project};
use crate::support::{Finished, Project};

fn real_nvcc(cuda: &str) -> Project {
    let project = project("tests/nvcc");
    let manifest = project.read("cuclang.toml");
    project.write("cuclang.toml", &format!("{manifest}\n[cuda]\nversion = \"{cuda}\"\n"));
    project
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
    assert!(project.read("a.d").starts_with("a.o : a.cu \\\n    new\\ gpu.h \\\n    host.h \\\n"));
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
fn a_device_link_is_whole_or_fails() {
    let project = project(DEFAULT);
    let sources = [case("f_rdc_main"), case("f_rdc_lib")];
    project.within("nvcc -arch=sm_90 -dc", &sources).succeeds();
    project.within("nvcc -arch=sm_80 f_rdc_main.o f_rdc_lib.o", &[]).exits(1, &["no device code for sm_80"]);
    project.within("nvcc -arch=sm_90 f_rdc_main.o", &[]).exits(255, &["Undefined reference"]);
    project.within("nvcc -nodlink f_rdc_main.o f_rdc_lib.o", &[]).exits(1, &["__cudaRegisterLinkedBinary"]);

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
        ("nvcc -dc -rdc=false", "cannot be used with"),
    ];
    for (command, message) in refused {
        project.within(&format!("{command} a.cu"), &[]).exits(1, &[message]);
    }
    project
        .within("nvcc --dryrun -c a.cu -ccbin g++ -dlto", &[])
        .exits(0, &["-ccbin g++ has no", "-dlto gives ordinary"]);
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
