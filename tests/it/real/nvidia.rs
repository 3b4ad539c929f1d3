//! NVIDIA's own compiler, from the lock that gives clang.

use std::fs;

use super::{COMPONENTS, DEFAULT, assert_right_or_not_run, case, project};
use crate::support::Finish;

#[test]
fn one_lock_serves_both_compilers_and_neither_has_the_others_programs() {
    let project = project(COMPONENTS);
    let nvidias = |script: &str| {
        project.cuclang(["run", "--locked", "--compiler", "nvidia", "--", "sh", "-ec", script]).finish()
    };
    assert!(!nvidias("nvcc --version").exits(0, &["NVIDIA Corporation", "12.9"]).stdout.contains("cuclang"));
    nvidias("test ! -e $CUDA_HOME/bin/clang; $CXX --version").exits(0, &["conda-forge gcc 14"]);
    // The host's GCC is of another version.
    project.write("b.cu", "#include <chrono>\nstatic_assert(__GNUC__ == 14);");
    nvidias(&format!("nvcc -arch=sm_90 '{}' b.cu -lcurand -o a", case("a_plain"))).succeeds();
    nvidias("PATH=/usr/bin:/bin $CUDACXX -arch=sm_90 -c b.cu").succeeds();
    assert_right_or_not_run(project.bare("a").finish());

    project.within("nvcc --version", &[]).exits(0, &["cuclang"]);
    let root = project.prefix();
    assert!(["nvvm/bin/cicc", "bin/cudafe++", "libexec/gcc"].iter().all(|path| !root.join(path).exists()));
    project.run(["smoke", "--compiler", "nvidia"]).exits(2, &["only for clang"]);
}

#[test]
fn it_is_refused_unless_the_manifest_asks_for_it_with_a_gcc_that_it_takes() {
    let project = project(DEFAULT);
    project.run(["run", "--compiler", "nvidia", "--", "true"]).exits(2, &["`nvcc = true`"]);
    let manifest = "llvm.version = 22\ncuda = { version = 12.4, nvcc = true }\n";
    fs::remove_file(project.dir.join("cuclang.lock")).unwrap();
    project.write("cuclang.toml", manifest);
    assert_eq!(project.run(["check", "--json"]).succeeds().json()[0]["libstdcxx"], 13);
    project.write("cuclang.toml", &format!("{manifest}host.libstdcxx = 14"));
    project.run(["check"]).exits(2, &["no GCC newer than 13", "host.libstdcxx = \"13\""]);
}
