//! Repairs of the source, and the dialect that has none.

use super::{Bench, COMPILERS};
use crate::real::{case, project};

#[test]
fn a_repair_is_listed_and_leaves_the_file_and_its_lines_alone() {
    let bench = Bench::new();
    let source =
        "__global__ void k() {}\nvoid f() { k << <\n1, 1 >>\n> (); }\nstatic_assert(__LINE__ == 5);\n";
    bench.project.write("b.cu", source);
    for compiler in COMPILERS {
        assert_eq!(
            bench.shell(&format!("{compiler} -MMD -c b.cu; grep -q '^b.o.*: b.cu' b.d")).succeeds().stderr,
            ""
        );
        bench.shell(&format!("{compiler} -v -c b.cu")).exits(0, &["b.cu:2: closed up the chevrons"]);
    }
    assert_eq!(bench.project.read("b.cu"), source);
}

#[test]
fn what_nvcc_refuses_is_not_repaired() {
    let bench = Bench::new();
    let refused = [
        ("__global__ void k() { __shared__ int a = 1; }", "initialization is not supported"),
        ("__global__ void k() { undeclared(); }", "undeclared"),
        ("__device__ void f() {} void g() { f(); }", "no matching function"),
        ("void f(); __global__ void f() {}", "cannot overload"),
        ("__host__ __device__ void f() {\n#ifndef __CUDA_ARCH__\nundeclared();\n#endif\n}", "undeclared"),
        (
            "#define H __host__\nH __device__ void f() {\n#ifndef __CUDA_ARCH__\nundeclared();\n#endif\n}",
            "undeclared",
        ),
        ("__managed__ int a; int* p = &a;", "is not a constant"),
    ];
    for (source, message) in refused {
        bench.project.write("b.cu", source);
        bench.shell("nvcc -c b.cu").exits(1, &[message]);
    }
}

#[test]
fn one_shared_variable_is_never_made_two() {
    let bench = Bench::new();
    let declaration = "{ extern __shared__ int s[4]; }";
    for source in [
        format!("__device__ void f() {declaration}\n__global__ void k() {declaration}"),
        format!("template <int> __device__ void f() {declaration}"),
    ] {
        bench.project.write("b.cu", &source);
        bench.shell("nvcc -c b.cu").exits(1, &["define it once"]);
    }
}

#[test]
fn clangs_dialect_refuses_what_clang_does_and_keeps_the_fixes() {
    let project = project("tests/fixes/clang-dialect");
    for (name, message) in [
        ("spaced_chevrons", "expected expression"),
        ("host_min_max", "no matching"),
        ("managed_var", "no __managed__"),
    ] {
        project.within("nvcc -c", &[case(name)]).exits(1, &[message]);
    }
    project.within("nvcc -ptx -o -", &[case("cluster_dims")]).exits(0, &[".reqnctapercluster"]);
}

#[test]
fn a_missing_library_names_its_manifest_line() {
    let bench = Bench::new();
    let libraries = [("cufft", "cufft"), ("curand_static", "curand-static"), ("nvidia-ml", "nvml")];
    for (compiler, (linked, listed)) in itertools::iproduct!(COMPILERS, libraries) {
        let printed = bench.shell(&format!("{compiler} a.cu -l{linked}")).exits(1, &[]).stderr;
        assert_eq!(printed.matches(&format!("add \"{listed}\" to `libraries`")).count(), 1, "{printed}");
    }
}

#[test]
fn nvcc_defines_its_macro_in_files_that_do_not_know_clang() {
    let bench = Bench::new();
    bench.output("mkdir include");
    bench.project.write("include/old.h", "#ifdef __NVCC__\n#include \"only.h\"\n#endif\n#include <new.h>");
    bench.project.write("include/new.h", "#if defined(__NVCC__) && defined(__CUDA__)\n#error\n#endif");
    bench.project.write("include/only.h", "int seen_by_nvcc;");
    bench.project.write("b.cu", "#include <old.h>\nint* p = &seen_by_nvcc;");
    assert!(bench.output("nvcc -Iinclude -MMD -c b.cu; cat b.d").contains("include/only.h"));
    assert!(bench.output("nvcc -Iinclude -E b.cu").contains("int seen_by_nvcc"));
    bench.output("nvcc -Iinclude -x c++ -c b.cu");
    for compiler in ["clang++", "nvcc -U__NVCC__"] {
        bench.shell(&format!("{compiler} -Iinclude -c b.cu")).exits(1, &["undeclared"]);
    }
}

#[test]
fn the_hosts_warnings_and_templates_spare_device_code() {
    let bench = Bench::new();
    let source = "enum E { A, B };
        template <class T> __host__ __device__ void gpu_only(T) {\n#ifndef __CUDA_ARCH__\nstatic_assert(sizeof(T) == 0);\n#endif\n}
        template <class T> __device__ void caller(T t) { gpu_only(t); }
        struct S { public: __device__ auto f(int unused, unsigned u, int i) { return u < i; } };
        #define GLOBAL __global__\n#define KERNEL GLOBAL static
        template <class T> KERNEL void hidden(T t) { int idle; gpu_only(t); }
        void launch() { hidden<<<1, 1>>>(1.0); }
        __global__ void k(E e) { int idle; switch (e) { case A: caller(e); } }\n";
    let compile = "nvcc -Werror all-warnings -Xcompiler -Wall,-Wextra,-Werror -c b.cu";
    bench.project.write("b.cu", source);
    bench.shell(compile).succeeds();
    bench.project.write("b.cu", &format!("{source}void host(int spare) {{}}"));
    bench.shell(compile).exits(1, &["unused parameter 'spare'"]);
}
