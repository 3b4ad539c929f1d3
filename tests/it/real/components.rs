//! Optional libraries, tools and packages.

use super::projects::Site;
use super::{COMPONENTS, assert_self_contained, case, dynamic, project};
use crate::support::Finish;

#[test]
fn every_program_finds_its_libraries_in_the_toolchain_or_glibc() {
    assert_self_contained(&project(COMPONENTS).prefix());
}

#[test]
fn a_shared_cuda_library_links_and_loads() {
    let project = project(COMPONENTS);
    let source = r#"#include <curand.h>
        int main() {
          curandGenerator_t generator;
          float drawn[2] = {};
          curandCreateGeneratorHost(&generator, CURAND_RNG_PSEUDO_DEFAULT);
          return curandGenerateUniform(generator, drawn, 2) || drawn[0] <= 0 || drawn[0] == drawn[1];
        }"#;
    project.write("a.cpp", source);
    for (linker, paths) in [("bfd", 1), ("lld", 1), ("lld -Wl,--enable-new-dtags", 0)] {
        project.within(&format!("clang++ -fuse-ld={linker} a.cpp -lcurand -o a"), &[]).succeeds();
        project.bare("a").finish().succeeds();
        assert_eq!(dynamic(&project.dir.join("a")).unwrap()["inherited path"].len(), paths, "{linker}");
    }
}

#[test]
fn address_sanitizer_finds_a_host_bug() {
    let project = project(COMPONENTS);
    project.write(
        "a.cu",
        "__global__ void k() {}\nint main(int count, char**) {\n  return (new int[1])[count];\n}",
    );
    project.within("clang++ -g -fsanitize=address a.cu -o a", &[]).succeeds();
    project.within("./a", &[]).exits(1, &["heap-buffer-overflow", "a.cu:3"]);
}

#[test]
fn clangd_and_clang_tidy_see_only_real_errors() {
    let project = project(COMPONENTS);
    project.write("good.cu", &std::fs::read_to_string(case("d_libcudacxx")).unwrap());
    project.write("bad.cu", "__global__ void k() { undeclared(threadIdx.x); }");
    let compiler = project.prefix().join("bin/clang++");
    let entry = |file| serde_json::json!({"directory": project.dir, "file": file, "arguments": [compiler, "-c", file]});
    project
        .write("compile_commands.json", &serde_json::json!([entry("good.cu"), entry("bad.cu")]).to_string());
    project.within("clangd --check=good.cu --check-locations=false", &[]).exits(0, &["0 errors"]);
    project
        .within("clangd --check=bad.cu --check-locations=false", &[])
        .exits(3, &["undeclared", " 1 errors"]);
    project.within("clang-tidy --checks=bugprone-use-after-move good.cu", &[]).succeeds();
    project.within("clang-format bad.cu", &[]).exits(0, &["__global__ void k()"]);
}

#[test]
fn lld_and_openmp_work() {
    let project = project(COMPONENTS);
    let source = "#include <omp.h>\nint main() {\n int n = 0;\n#pragma omp parallel num_threads(3) reduction(+:n)\n n += omp_get_thread_num();\n return n;\n}";
    project.write("a.cu", source);
    project.within("clang++ -fopenmp -fuse-ld=lld a.cu -o a", &[]).succeeds();
    assert!(project.holds("a", "LLD"));
    project.bare("a").finish().exits(3, &[]);
}

#[test]
fn programs_of_other_packages_run() {
    let project = project(COMPONENTS);
    project.within("meson --version", &[]).exits(0, &["1."]);
    project.within("cmake --version", &[]).exits(0, &["cmake version 4."]);
    project.within("clang++ -c -o a.o", &[case("a_plain")]).succeeds();
    project.within("cuobjdump a.o --list-elf --list-ptx", &[]).exits(0, &["sm_90.cubin", "sm_90.ptx"]);
}

#[test]
fn nvidias_compiler_libraries_link_and_run() {
    let project = project(COMPONENTS);
    let source = "#include <nvPTXCompiler.h>\n#include <nvvm.h>\nint main() {\n int a; unsigned b, c;\n\
        return nvvmVersion(&a, &a) || nvPTXCompilerGetVersion(&b, &c) ? 1 : b;\n}";
    project.write("a.cpp", source);
    let nvvm = project.prefix().join("nvvm").display().to_string();
    let paths = ["-I{}/include", "-L{}/lib64", "-Wl,-rpath,{}/lib64"].map(|flag| flag.replace("{}", &nvvm));
    project.within("clang++ a.cpp -lnvvm -lnvptxcompiler_static -o a", &paths).succeeds();
    project.bare("a").finish().exits(12, &[]);
}

#[test]
fn cmake_finds_the_toolchains_libraries_and_is_told_of_those_that_it_lacks() {
    let project = Site::new(COMPONENTS).0;
    project.write("a.c", "int main() {}");
    let lists = "cmake_minimum_required(VERSION 3.20)\nproject(a C CXX)\nfind_package(CUDAToolkit REQUIRED)\n\
        find_package(Thrust REQUIRED CONFIG)\nfind_library(M m REQUIRED)\nfind_path(DL dlfcn.h REQUIRED)\n\
        message(STATUS \"found ${M} ${DL}\")\nadd_executable(a a.c)\ntarget_link_libraries(a CUDA::${NAME})\n";
    project.write("CMakeLists.txt", lists);
    let configure = |name: &str| project.within(&format!("cmake -G Ninja -B build -DNAME={name}"), &[]);
    let sysroot = project.prefix().join("sysroot/usr").display().to_string();
    configure("curand").exits(0, &[&format!("found {sysroot}/lib64/libm.so {sysroot}/include")]);
    for (target, library) in [("cublasLt", "cublas"), ("cufft_static", "cufft-static"), ("nppc", "npp")] {
        configure(target).exits(1, &[&format!("to get CUDA::{target}, add \"{library}\" to `libraries`")]);
    }
}
