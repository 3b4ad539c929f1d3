//! No build tool or compiler cache reuses an object that a compile would now make differently.

use std::fs;

use super::{Bench, COMPILERS};
use crate::real::{DEFAULT, project};

const SOURCE: &str = r#"#ifdef __CUDA_ARCH__
#include "device.h"
#else
#include "host.h"
#endif
__global__ void k(int* p) { *p = VALUE; }
"#;

impl Bench {
    fn with_headers() -> Self {
        let bench = Self::new();
        bench.project.write("a.cu", SOURCE);
        ["device.h", "host.h"].iter().for_each(|header| bench.project.write(header, "#define VALUE 1001"));
        bench
    }

    /// Builds again and again, with edits that only one pass sees.
    #[track_caller]
    fn assert_notices_edits(&self, build: &str) {
        for value in ["1001", "1002", "1003"] {
            self.project.write("device.h", &format!("#define VALUE {value}"));
            self.shell(&format!("{build}; cuobjdump -ptx a.o")).exits(0, &[value]);
        }
        self.project.write("host.h", "#error the host has changed");
        assert!(self.shell(build).stdout_and_stderr().contains("the host has changed"), "{build}");
    }
}

#[test]
fn make_and_ninja_see_the_headers_of_every_pass() {
    for compiler in COMPILERS {
        let bench = Bench::with_headers();
        bench.project.write("Makefile", &format!("a.o: a.cu\n\t{compiler} -MMD -c a.cu\n-include a.d\n"));
        bench.assert_notices_edits("make; make --question");

        let bench = Bench::with_headers();
        let rule =
            format!("command = {compiler} -MD -MT $out -MF a.d -c $in -o $out\n depfile = a.d\n deps = gcc");
        bench.project.write("build.ninja", &format!("rule cu\n {rule}\nbuild a.o: cu a.cu\n"));
        bench.assert_notices_edits("ninja; ninja | grep 'no work'");
    }
}

/// Each with what starts it, and what prints how often it has hit. They distrust files that are new.
const CACHES: [(&str, &str, &str); 3] = [
    ("ccache", "", "ccache --print-stats | awk '/_cache_hit/ { n += $2 } END { print n }'"),
    ("ccache", "export CCACHE_DEPEND=1", ""),
    (
        "sccache",
        "export SCCACHE_SERVER_UDS=$(mktemp -u) SCCACHE_DIR=~/cache; sccache --start-server >&2; trap 'sccache --stop-server >&2' EXIT",
        "sccache --show-stats | awk '/^Cache hits  / { print $3 }'",
    ),
];
const AGE: &str = "touch -d yesterday *.cu *.h; sleep 1";

#[test]
fn caches_hit_and_see_the_headers_of_every_pass() {
    for (compiler, (cache, start, hits)) in
        COMPILERS.into_iter().flat_map(|it| CACHES.map(|cache| (it, cache)))
    {
        let bench = Bench::with_headers();
        let compile = format!("{cache} {compiler} -MD -c a.cu -o a.o");
        let start = format!("{start}\n{AGE}");
        if !hits.is_empty() {
            assert_eq!(
                bench.output(&format!("{start}; {compile}; rm a.o; {compile}; test -s a.o; {hits}")),
                "1\n",
                "{compile}"
            );
        }
        bench.assert_notices_edits(&format!("{start}; {compile}"));
    }
}

#[test]
fn caches_see_the_variables_of_nvcc() {
    for (cache, start, _) in CACHES {
        let bench = Bench::with_headers();
        let lines = |variable| {
            format!(
                "{variable} {cache} nvcc -MD -c a.cu -o a.o; cuobjdump -ptx a.o | grep -c '\\.file' || true"
            )
        };
        let script =
            ["", "NVCC_APPEND_FLAGS=-lineinfo", "", "NVCC_PREPEND_FLAGS=-lineinfo"].map(lines).join("\n");
        assert_eq!(bench.output(&format!("{start}\n{AGE}\n{script}")), "0\n1\n0\n1\n", "{cache} {start}");
    }
}

#[test]
fn caches_see_another_manifest_and_another_fix() {
    let others = [("sm_86", &[][..]), ("sm_90", &[]), ("sm_90", &["--without-fix=float-to-int"])].map(
        |(arch, options)| {
            let other = project(DEFAULT);
            let manifest = other.read("cuclang.toml");
            let archs = manifest.lines().find(|line| line.starts_with("archs")).unwrap();
            other.write("cuclang.toml", &manifest.replace(archs, &format!("archs = ['{arch}']")));
            (other.run([&["prefix"], options].concat()).succeeds().stdout.trim().to_owned(), other)
        },
    );
    let roots = others.each_ref().map(|(root, _)| root);
    for (compiler, (cache, start, _)) in COMPILERS.into_iter().flat_map(|it| CACHES.map(|cache| (it, cache)))
    {
        let bench = Bench::new();
        bench.project.write("a.cu", "__global__ void k(int* p) { float x = 3e38f; *p = x; }");
        bench.project.write("a.h", "");
        let compile =
            |(number, root)| format!("{cache} {root}/bin/{compiler} -MD -c a.cu -o a.o; cp a.o {number}.o");
        let script = roots.iter().enumerate().map(compile).collect::<Vec<_>>().join("\n");
        bench.shell(&format!("{start}\n{AGE}\n{script}")).succeeds();
        bench.shell("cuobjdump -ptx 1.o").exits(0, &["sm_90", "2147483647"]);
        assert!(
            fs::read(bench.project.dir.join("1.o")).unwrap()
                != fs::read(bench.project.dir.join("2.o")).unwrap()
        );
    }
}
