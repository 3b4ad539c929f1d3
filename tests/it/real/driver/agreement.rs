//! The comparison of the host's pass with the device's, and attributes that must not be dropped.

use super::{Bench, COMPILERS};

const EITHER: &str = "#ifdef __CUDA_ARCH__\n#define EITHER(host, device) device\n#else\n#define EITHER(host, device) host\n#endif\n";

#[test]
fn a_disagreement_fails_the_build_and_names_what_it_is_about() {
    let bench = Bench::new();
    let cases = [
        (
            "struct S { EITHER(long, int) a[3]; }; __global__ void sized(int, S) {}",
            "`sized(int, S)`: parameter 2 has 24 bytes on the host and 12",
        ),
        (
            "struct alignas(EITHER(32, 8)) S { char a[32]; }; __global__ void k(S) {}",
            "is aligned to 32 bytes",
        ),
        (
            "template <class T> __global__ void t(T) {} void f() { t<<<1, 1>>>(EITHER(1, 1.f)); }",
            "t<int>(int)`: only the host has it",
        ),
        ("extern \"C\" __global__ void c(EITHER(int a, )) {}", "`c`: it has 1 parameters on the host and 0"),
        ("__device__ char table[EITHER(8, 4)];", "variable `table`: it has 8 bytes"),
        (
            "struct S { long double a; int b; }; __global__ void k(S* s) { s->b = 1; } int f(S* s) { return s->b; }",
            "struct S: it holds a long double",
        ),
        (
            "template <class F> __global__ void k(F f) { f(); } void f(int a, long b) { k<<<1, 1>>>([ = ] __device__ { return EITHER(a + b, b + a); }); }",
            "captures other variables",
        ),
    ];
    for (compiler, (source, message)) in COMPILERS.into_iter().cycle().zip(cases) {
        bench.project.write("b.cu", &format!("{EITHER}{source}"));
        bench.shell(&format!("{compiler} -c b.cu")).exits(1, &[message]);
        assert!(!bench.project.dir.join("b.o").exists());
    }
}

#[test]
fn legal_differences_pass() {
    let bench = Bench::new();
    let source = r#"
        struct Copied { int a[9]; Copied(); Copied(const Copied&); };
        struct Empty {};
        union Bits { EITHER(float, int) a; char b; };
        __global__ void k(bool, char, Empty, Copied, Bits, __int128, double4, dim3, int Copied::*, void (Empty::*)()) {}
        #if !defined(__CUDA_ARCH__) || __CUDA_ARCH__ >= 900
        __global__ void newer() {}
        #endif
        __device__ int only_here() { return EITHER(1, [] { return 2; }()); }
        __constant__ const int table[3] = {1, 2, 3};
        template <class T> __device__ T zero = 0;
        __device__ bool flag;
        void* f() { return EITHER(&zero<int>, &zero<int>); }"#;
    bench.project.write("b.cu", &format!("{EITHER}{source}"));
    bench.shell("clang++ -std=c++17 -c b.cu --offload-arch=sm_80,sm_90").succeeds();
}

#[test]
fn an_attribute_has_its_effect_or_is_refused() {
    let bench = Bench::new();
    let source = "template <int N> __global__ void __maxnreg__(N * 8) __cluster_dims__(N) t(__grid_constant__ const int) {}\n\
                  template __global__ void t<4>(int);\n__global__ void __cluster_dims__() __launch_bounds__(64, 2) k() {}";
    bench.project.write("b.cu", source);
    bench
        .shell("nvcc -ptx b.cu -o -; nvcc -G -c b.cu")
        .exits(0, &[".maxnreg 32", ".reqnctapercluster 4, 1, 1", ".explicitcluster\n", ".minnctapersm 2"]);
    for attribute in ["__block_size__((64, 1, 1))", "__local_maxnreg__(32)"] {
        bench.project.write("b.cu", &format!("__global__ void {attribute} k() {{}}"));
        bench.shell("nvcc -c b.cu").exits(1, &["clang has no __"]);
    }
}

#[test]
fn the_host_reads_the_values_of_device_constants() {
    let bench = Bench::new();
    for compiler in ["nvcc", "nvcc -O2 -rdc=true", "clang++ -g"] {
        bench.output(&format!("{compiler} '{}' -o a; ./a", crate::real::case("device_constexpr")));
    }
}
