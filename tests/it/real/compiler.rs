//! What plain `clang++` does in the default toolchain.

use std::fs;
use std::process::Command;

use super::{DEFAULT, assert_right_or_not_run, assert_self_contained, case, dynamic, is_glibc, project};
use crate::support::Finish;

#[test]
fn every_program_finds_its_libraries_in_the_toolchain_or_glibc() {
    assert_self_contained(&project(DEFAULT).whole_root());
}

#[test]
fn a_program_outlives_the_store_and_a_copy_survives_a_move() {
    let mut project = project(DEFAULT);
    project.home = project.dir.join("own store");
    assert_eq!(project.within("clang++ -o a", &[case("a_plain")]).succeeds().stdout, "");
    let by_path = project
        .bare(project.prefix().join("bin/clang++"))
        .args(["-Wall", "-Werror", &case("a_plain"), "-o", "b"])
        .finish();
    assert_eq!(by_path.succeeds().stderr, "");
    project.run(["install", "--prefix", "copy"]).succeeds();

    fs::remove_dir_all(&project.home).unwrap();
    fs::rename(project.dir.join("copy"), project.dir.join("moved")).unwrap();
    project
        .bare("moved/bin/clang++")
        .args(["-fgpu-rdc", &case("f_rdc_main"), &case("f_rdc_lib"), "-o", "c"])
        .finish()
        .succeeds();
    for program in ["a", "b", "c"] {
        assert_right_or_not_run(project.bare(program).finish());
        let dynamic = dynamic(&project.dir.join(program)).unwrap();
        assert!(dynamic["path"].is_empty());
        assert!(dynamic["needed"].iter().all(|library| is_glibc(library) || library == "libgcc_s.so.1"));
    }
}

#[test]
fn the_users_architectures_replace_the_manifests_and_ptx_is_embedded() {
    let project = project(DEFAULT);
    project.write("flags", "--offload-arch=sm_86");
    for (flag, built, other) in
        [("-O1", "sm_80", "sm_86"), ("--offload-arch=sm_86", "sm_86", "sm_80"), ("@flags", "sm_86", "sm_80")]
    {
        let jobs = project.within(&format!("clang++ -### -c {flag}"), &[case("a_plain")]).succeeds().stderr;
        assert!(jobs.contains(&format!("kind=ptx,sm={}", &built[3..])) && !jobs.contains(other), "{jobs}");
    }
}

#[test]
fn a_signed_product_wraps_in_host_code() {
    let project = project(DEFAULT);
    for compiler in ["nvcc", "clang++"] {
        project.within(&format!("{compiler} -O2 -o a"), &[case("host_overflow")]).succeeds();
        project.bare("a").finish().succeeds();
    }
}

#[test]
fn every_form_of_device_code_keeps_unions_whole() {
    let project = project(DEFAULT);
    let source = "struct Padded { char a; long b; int c; };
        union Either { Padded padded; long words[3]; };
        __device__ Either make() { Either e; e.words[0] = 123456789012345; return e; }
        __global__ void k(long* p) { *p = make().words[0]; }";
    project.write("a.cu", source);
    for (form, store) in [("-S", "st.global"), ("-S -emit-llvm", "store i64")] {
        let command = format!("clang++ --cuda-device-only --offload-arch=sm_80 -O2 {form} a.cu -o -");
        let code = project.within(&command, &[]).succeeds().stdout;
        assert!(code.lines().any(|line| line.contains(store) && line.contains("123456789012345")), "{code}");
    }
}

#[test]
fn plain_c_and_cxx_gain_nothing_of_cuda() {
    let project = project(DEFAULT);
    project.run(["install"]).succeeds();
    project.write(
        "a.c",
        "#include <stdio.h>\n#ifdef __CUDACC__\n#error\n#endif\nint main(void) { puts(\"c\"); }",
    );
    project.write("b.cpp", "#include <iostream>\n#include <thread>\nint main() { std::thread([] { std::cout << 1.5; }).join(); }");
    for (command, output) in [("clang a.c", "c\n"), ("clang++ b.cpp", "1.5")] {
        assert_eq!(project.within(&format!("{command} -Wall -Werror -o plain"), &[]).succeeds().stderr, "");
        assert_eq!(project.bare("plain").finish().succeeds().stdout, output);
        assert!(!project.holds("plain", "cuda"));
    }
    assert!(!project.within("clang++ -### -fopenmp -c b.cpp", &[]).succeeds().stderr.contains("nvptx"));
    project.within("clang -Wl,-v a.c -o told", &[]).exits(0, &["GNU ld"]);
    assert!(project.dir.join("told").exists());
    project.within("clang -Wl,--version a.c", &[]).exits(0, &["GNU ld"]);
    project.within("clang++ -v", &[]).exits(0, &["clang version 22"]);
}

#[test]
fn programs_need_no_glibc_newer_than_the_manifests() {
    let project = project(DEFAULT);
    project.within("clang++ -o a", &[case("host_runtime_abi")]).succeeds();
    let libraries = project.prefix().join("x86_64-conda-linux-gnu/sysroot/lib64");
    let unwinder = project.prefix().join("lib");
    let mut old_loader = project.bare(libraries.join("ld-2.28.so"));
    old_loader.arg("--library-path").arg(std::env::join_paths([libraries, unwinder]).unwrap()).arg("./a");
    old_loader.finish().exits(0, &["ok"]);
}

#[test]
fn relocatable_device_code_is_linked_or_the_link_fails() {
    let project = project(DEFAULT);
    project.within("clang++ -fgpu-rdc -c", &[case("f_rdc_main"), case("f_rdc_lib")]).succeeds();
    project.within("llvm-ar rc libdevice.a f_rdc_lib.o", &[]).succeeds();
    project.within("clang++ f_rdc_main.o -L. -ldevice -o a", &[]).succeeds();
    assert!(project.holds("a", ".nv.info._Z1kPi") && project.holds("a", ".text._Z6triplei"));

    let mut foreign = Command::new("cc");
    foreign
        .current_dir(&project.dir)
        .args(["f_rdc_main.o", "f_rdc_lib.o"])
        .arg(project.prefix().join("lib/libcudart_static.a"));
    foreign.finish().exits(1, &["__cudaRegisterLinkedBinary"]);
}

#[test]
fn a_shared_library_shares_the_systems_cxx_library() {
    let project = project(DEFAULT);
    let library = r#"#include <iostream>
        #include <sstream>
        #include <system_error>
        extern "C" bool call(std::ostream& out, std::error_code code) {
          out << 2.5 << ' ' << (std::stringstream() << 7).str();
          return code == std::errc::io_error;
        }"#;
    let host = r#"#include <dlfcn.h>
        #include <iostream>
        #include <system_error>
        int main() {
          auto call = (bool (*)(std::ostream&, std::error_code))dlsym(dlopen("./lib.so", RTLD_NOW), "call");
          return !call(std::cout, std::make_error_code(std::errc::io_error));
        }"#;
    project.write("lib.cpp", library);
    project.write("host.cpp", host);
    project.within("clang++ -std=c++20 -shared -fPIC lib.cpp -o lib.so", &[]).succeeds();
    Command::new("c++")
        .current_dir(&project.dir)
        .args(["host.cpp", "-ldl", "-o", "host"])
        .finish()
        .succeeds();
    project.bare("host").finish().exits(0, &["2.5 7"]);
}

#[test]
fn a_missing_library_header_names_its_manifest_line() {
    let project = project(DEFAULT);
    project.write("a.h", "#include <cublas_v2.h>");
    project.write("a.cu", "#include \"a.h\"");
    project
        .within("clang++ -c a.cu", &[])
        .exits(1, &["file not found", "add \"cublas\" to `libraries` under [cuda]"]);
}
