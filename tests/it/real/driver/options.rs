//! What becomes of options.

use super::{Bench, COMPILERS};

#[test]
fn a_host_option_reaches_the_device_only_if_it_belongs_there() {
    let bench = Bench::new();
    bench.project.write("-O dir/b.h", "static_assert((char)-1 > 0 && SET == 2);");
    bench.project.write(
        "b.cu",
        "#include <b.h>\n#include \"a.cu\"\nint main(int n, char**) { return n + 2147483647; }",
    );
    let options = "-Xcompiler -ftrapv,-fcf-protection=full,-fstack-protector-all,-ffast-math,-mcmodel=medium \
                   -Xcompiler=-isystem,'\"-O dir\"' -Xcompiler -funsigned-char,-D -Xcompiler SET=2";
    for compiler in COMPILERS {
        let ptx = bench.output(&format!("{compiler} {options} b.cu -o b; cuobjdump -ptx b"));
        assert!(ptx.contains("add.s32") && !ptx.contains("trap"), "{ptx}");
        assert_eq!(bench.project.bare("b").status().unwrap().code(), None, "the host's overflow traps");
        bench.shell(&format!("{compiler} -Xcompiler --coverage -c a.cu; test -s a.gcno")).succeeds();
    }
}

#[test]
fn kernels_are_optimised_unless_that_is_turned_off() {
    let bench = Bench::new();
    for (command, is_optimised) in
        [("clang++", true), ("clang++ -g", true), ("clang++ -O0", false), ("nvcc -O0 -g", true)]
    {
        let ptx = bench.output(&format!("{command} -c a.cu; cuobjdump -ptx a.o"));
        assert_eq!(ptx.contains("__local_depot"), !is_optimised, "{command}");
    }
}

#[test]
fn the_runtime_is_linked_as_asked() {
    let bench = Bench::new();
    for compiler in COMPILERS {
        let undefined = |kind| {
            bench.output(&format!("{compiler} -shared -Xcompiler -fPIC -cudart {kind} a.cu -o a.so; nm -Du a.so; readelf -d a.so"))
        };
        let [none, shared, last] = ["none", "shared", "shared -cudart static"].map(undefined);
        assert!(none.contains("cudaLaunchKernel") && !none.contains("libcudart"));
        assert!(shared.contains("libcudart.so") && !last.contains("cudaLaunchKernel"));
    }
}

#[test]
fn architectures_can_be_taken_back() {
    let bench = Bench::new();
    let images = |options| bench.output(&format!("clang++ -c a.cu {options}; cuobjdump -lelf -lptx a.o"));
    let listed =
        images("--offload-arch=sm_80,sm_86,sm_89 --no-offload-arch=sm_80 --no-cuda-include-ptx=sm_89");
    assert_eq!(listed.matches("sm_").count(), 3, "{listed}");
    bench.shell("clang++ -c a.cu --no-offload-arch=sm_90").exits(1, &["leaves no architecture"]);
}

#[test]
fn kernels_have_the_symbols_that_nvcc_gives_them() {
    let bench = Bench::new();
    let source = "template <class T> __global__ void t(T*) {}\n__device__ int v;\nvoid f() { t<<<1, 1>>>((int*)0); }\n\
                  __attribute__((visibility(\"default\"))) __global__ void shown() {}\n#include \"a.cu\"";
    bench.project.write("b.cu", source);
    let cases: [(&str, [&str; 5]); 3] = [
        ("", ["GLOBAL DEFAULT", "WEAK DEFAULT", "LOCAL DEFAULT", "GLOBAL DEFAULT", "GLOBAL DEFAULT"]),
        (
            "-static-global-template-stub=true",
            ["GLOBAL DEFAULT", "LOCAL DEFAULT", "LOCAL DEFAULT", "GLOBAL DEFAULT", "GLOBAL DEFAULT"],
        ),
        (
            "-rdc=true -device-entity-has-hidden-visibility=true",
            ["GLOBAL HIDDEN", "WEAK HIDDEN", "GLOBAL HIDDEN", "GLOBAL DEFAULT", "GLOBAL DEFAULT"],
        ),
    ];
    for (compiler, (options, wanted)) in COMPILERS.into_iter().flat_map(|it| cases.map(|case| (it, case))) {
        let table = bench
            .output(&format!("{compiler} -c b.cu {options}; readelf -sW b.o | awk '{{ print $8, $5, $6 }}'"));
        for (symbol, kind) in ["_Z1kPi", "_Z1tIiEvPT_", "v", "_Z1fv", "_Z5shownv"].into_iter().zip(wanted) {
            assert!(
                table.contains(&format!("\n{symbol} {kind}\n")),
                "{compiler} {options}: {symbol}\n{table}"
            );
        }
    }
}

#[test]
fn the_last_of_two_options_wins() {
    let bench = Bench::new();
    bench.project.write(
        "b.cu",
        "__global__ void k(float* p) { p[0] = p[1] * p[2] + p[3]; }\nvoid f() { cudaStreamSynchronize(0); }",
    );
    let options = "-fmad=false -fmad=true -default-stream per-thread -default-stream legacy";
    let printed = bench.output(&format!("nvcc -c b.cu {options}; cuobjdump -ptx b.o; nm b.o"));
    assert!(printed.contains("fma.rn") && !printed.contains("_ptsz"), "{printed}");
}

#[test]
fn link_time_optimisation_makes_code_relocatable() {
    let bench = Bench::new();
    bench
        .project
        .write("b.cu", "__device__ int f();\n__global__ void k(int* p) { *p = f(); }\nint main() {}");
    bench.project.write("c.cu", "__device__ int f() { return 1; }");
    bench.shell("nvcc -dlto b.cu c.cu; cuobjdump -lelf a.out").exits(0, &["sm_90"]);
}

#[test]
fn the_relocatable_objects_of_both_compilers_link_together() {
    let bench = Bench::new();
    bench
        .project
        .write("b.cu", "__device__ int f();\n__global__ void k(int* p) { *p = f(); }\nint main() {}");
    bench.project.write("c.cu", "__device__ int f() { return 1; }");
    bench.shell("nvcc -gencode arch=compute_90a,code=sm_90a -dc b.cu; clang++ --offload-arch=sm_90a -fgpu-rdc -c c.cu; ar rcT libc_.a c.o").succeeds();
    for compiler in COMPILERS {
        bench.shell(&format!("{compiler} b.o -L. -lc_; cuobjdump -lelf a.out")).exits(0, &["sm_90a.cubin"]);
    }
}
