//! The header cache never changes what a compile gives.

use sha2::{Digest, Sha256};

use super::Bench;

/// Compiles `$1` with the cache and without, and compares all that comes out. Prints whether a header was used.
const COMPARE: &str = r#"
    export CUCLANG_HEADER_CACHE=$PWD/cache
    same() {
        for cache in off "$CUCLANG_HEADER_CACHE"; do
            rm -rf out; mkdir out
            CUCLANG_HEADER_CACHE=$cache "$@" -c -o out/o -MF out/d 2> out/messages || echo failed > out/status
            test "$cache" != off || { rm -rf plain; mv out plain; }
        done
        diff -r plain out >&2
    }
    headers() { find cache -name '*.link' | wc -l; }
"#;

impl Bench {
    #[track_caller]
    fn comparing(&self, script: &str) -> String {
        self.output(&format!("{COMPARE}\n{script}"))
    }
}

/// `EDITS` sets how many.
#[test]
fn random_edits_of_headers_options_and_folders_give_what_no_cache_gives() {
    let bench = Bench::new();
    let source = "// Ours\n#include <vector>\n#define WIDTH 4\n#include \"own.h\"\n#include <lib/found.h>\n\
        __global__ void k(int* p) { p[__COUNTER__] = own<WIDTH>() + FOUND + EXTRA; }\n";
    bench.project.write("b.cu", source);
    let own = |number: u8| {
        format!(
            "#pragma once\n#if __has_include(<extra.h>)\n#include <extra.h>\n#else\n#define EXTRA __COUNTER__\n#endif\n\
             template <int N> __device__ int own() {{ int unused; return N + 1{number:03} + LEVEL; }}\n"
        )
    };
    bench.project.write("own.h", &own(0));
    bench.project.write("second/lib/found.h", "#define FOUND 2\n");
    let (mut level, mut folders) = (1, "-Ifirst -Isecond");
    for step in 0..std::env::var("EDITS").map_or(7u32, |count| count.parse().unwrap()) {
        let random = Sha256::digest(step.to_le_bytes());
        let toggle = |file: &str, name: &str| {
            if std::fs::remove_file(bench.project.dir.join(file)).is_err() {
                bench.project.write(file, &format!("#define {name} {}\n", random[1]));
            }
        };
        // The first round goes through every kind, and has the header made before each next edit.
        match if step < 6 { step as u8 } else { random[0] % 6 } {
            0 => {}
            // It keeps its size and its time.
            1 => {
                bench.project.write("new.h", &own(random[1]));
                bench.output("touch -r own.h new.h; cp -p new.h own.h");
            }
            2 => toggle("first/lib/found.h", "FOUND"),
            3 => toggle("second/extra.h", "EXTRA"),
            4 => {
                folders =
                    if folders == "-Ifirst -Isecond" { "-Isecond -isystem first" } else { "-Ifirst -Isecond" }
            }
            _ => level = random[1],
        }
        let compile = format!("nvcc -MD -Xcompiler -Wall -DLEVEL={level} {folders} b.cu");
        let script = format!(
            "sleep 0.03; same {compile}; test ! -e out/status; n=$(headers); {compile} -c 2> /dev/null; echo $(($(headers) - n))"
        );
        assert!(bench.comparing(&script) != "0\n" || step >= 6, "no header was made at step {step}");
    }
}

#[test]
fn what_a_precompiled_header_would_forget_is_not_lost() {
    let bench = Bench::new();
    let headers = [
        "static __constant__ int table[1];\ninline void set() { cudaMemcpyToSymbol(table, \"\", 1); }\n#define BODY *p = table[0]",
        "#pragma GCC visibility push(hidden)\ninline void set() {}\n#define BODY",
        "#pragma redefine_extname set other\nextern \"C\" void set();\n#define BODY",
        "int next();\nnamespace inner { const int first = next(); }\nconst int second = next();\nvoid set();\n#define BODY",
        "template <class T> int late(T t) { return t / 0; }\n#define BODY\n#define set() late(1)",
        "inline const char* set() { return __builtin_FILE(); }\n#define BODY int unused = 1 / 0",
    ];
    bench
        .project
        .write("b.cu", "#include \"own.h\"\n__global__ void k(int* p) { BODY; }\nvoid f() { set(); }\n");
    // With -g, only the device's pass has a precompiled header.
    for (header, compiler) in headers.into_iter().zip(["nvcc -g", "clang++"].into_iter().cycle()) {
        bench.project.write("own.h", header);
        bench.comparing(&format!(
            "sleep 0.03; {compiler} -MMD -c b.cu; same {compiler} -MMD b.cu; test ! -e out/status"
        ));
    }
}

#[test]
fn textures_are_parsed_only_for_a_source_that_uses_them_if_only_in_a_header() {
    let bench = Bench::new();
    let header =
        "template <class T> __device__ T fetch(unsigned long long from) { return tex1Dfetch<T>(from, 0); }";
    bench.project.write("own.h", header);
    bench.project.write(
        "b.cu",
        "#include \"own.h\"\n#warning once\n__global__ void k(int* p) { *p = VALUE; }\n\
        #ifdef __CUCLANG_WITHOUT_TEXTURES\n#warning without\n#endif\n",
    );
    let script = "export CUCLANG_HEADER_CACHE=off
        for value in 1 'fetch<int>(7)'; do nvcc -ptx -DVALUE=$value b.cu 2>&1 | grep -o 'warning: [a-z]*'; done
        grep -c tex.1d b.ptx";
    assert_eq!(bench.output(script), "warning: once\nwarning: without\nwarning: once\n1\n");
}

#[test]
fn a_new_header_in_a_folder_of_cpath_is_noticed() {
    let bench = Bench::new();
    bench.project.write("b.cu", "#include <name.h>\nint NAME;\n");
    bench.project.write("second/name.h", "#define NAME old");
    let script = "export CPATH=$PWD/first:$PWD/second; sleep 0.03; nvcc -MD -c b.cu; nvcc -MD -c b.cu; headers
        mkdir first; echo '#define NAME shadowing' > first/name.h; same nvcc -MD b.cu; grep -c shadowing out/o";
    assert_eq!(bench.comparing(script), "2\n1\n");
}

#[test]
fn damage_and_a_bound_cost_only_time() {
    let bench = Bench::new();
    let script = "nvcc -c -MD a.cu; nvcc -c -MD a.cu; headers
        for file in cache/v1/*.pch; do printf damage | dd of=$file bs=1 seek=5000000 conv=notrunc status=none; done
        same nvcc -MD a.cu
        export CUCLANG_HEADER_CACHE_MB=25; nvcc -c -DA a.cu; nvcc -c -DA a.cu
        test $(cat $(find cache -type f) | wc -c) -le 25000000
        CUCLANG_HEADER_CACHE=/proc/absent nvcc -c a.cu";
    assert_eq!(bench.comparing(script), "2\n");
}

#[test]
fn the_store_lists_the_cache_and_clears_it() {
    let mut project = crate::real::project(crate::real::DEFAULT);
    project.home = project.dir.join("home");
    project.write("a.cu", super::KERNEL);
    project.run(["run", "sh", "-ec", "nvcc -ptx a.cu; nvcc -ptx a.cu"]).succeeds();
    let bytes = || project.run(["store", "list", "--json"]).json()["header_cache_bytes"].as_u64().unwrap();
    assert!(bytes() > 5_000_000);
    project.run(["store", "gc"]).succeeds();
    assert_eq!(bytes(), 0);
}

#[test]
fn functions_that_a_header_refers_to_keep_their_order() {
    let bench = Bench::new();
    let source = r#"#include <nvtx3/nvToolsExt.h>
        void f() { nvtxMarkA("mark"); }
        __attribute__((section(".text.hot"))) int g(int i) { static void* t[] = {&&a, &&b}; goto *t[i]; a: return 0; b: return 2; }
        "#;
    bench.project.write("b.cu", source);
    assert_eq!(bench.comparing("nvcc -MD -c b.cu; nvcc -MD -c b.cu; same nvcc -MD b.cu; headers"), "2\n");
}
