//! Verdicts, which need no manifest and no network.

use crate::support::{MANIFEST, Project};

fn project(manifest: &str) -> Project {
    Project::new(manifest, "file:///nowhere")
}

#[test]
fn each_refusal_offers_an_alternative_that_works() {
    let project = project(MANIFEST);
    let cases = [
        (
            "--cuda 13.0 --arch sm_70",
            "CUDA dropped sm_70 after 12.9",
            "--cuda 12.9",
            "cuda.version = \"12.9\"",
        ),
        ("--llvm 19 --arch sm_100", "sm_100 needs LLVM 20", "--llvm 20", "llvm.version = \"20\""),
        (
            "--cuda 13 --driver 550",
            "CUDA 13 needs driver 580 or later, not 550",
            "--cuda 12.9",
            "cuda.version = \"12.9\"",
        ),
        ("--llvm 17 --arch sm_80", "the oldest supported LLVM is 18", "--llvm 18", "llvm.version = \"18\""),
        (
            "--driver 470 --arch sm_80",
            "CUDA 12 needs driver 525",
            "--driver 525",
            "upgrade the driver to 525",
        ),
    ];
    for (asked, reason, instead, advice) in cases {
        let asked: Vec<_> = asked.split(' ').collect();
        project.run([&["check"], &asked[..]].concat()).exits(2, &[reason, advice]);
        let instead: Vec<_> = instead.split(' ').collect();
        project.run([&["check"], &instead[..], &asked[2..]].concat()).exits(0, &["works"]);
    }
}

#[test]
fn a_verdict_lists_fixes_and_drivers() {
    let answer =
        &project(MANIFEST).run(["check", "--llvm", "19", "--cuda", "13.0", "--json"]).succeeds().json()[0];
    assert_eq!(
        (&answer["driver"], &answer["ptx_of"], &answer["libstdcxx"]),
        (&580.into(), &"12.5".into(), &13.into())
    );
    let fixes: Vec<_> =
        answer["fixes"].as_array().unwrap().iter().map(|fix| fix["name"].as_str().unwrap()).collect();
    assert!(
        fixes.contains(&"redux-operands")
            && fixes.contains(&"texture-header")
            && !fixes.contains(&"float128")
    );
}

#[test]
fn the_cxx_library_is_part_of_the_verdict() {
    let project = project(&format!("{MANIFEST}[host]\nlibstdcxx = 16"));
    project.run(["check"]).exits(0, &["libstdc++ 16"]);
    project.run(["check", "--llvm", "18"]).exits(2, &["newer than 15", "host.libstdcxx = \"15\""]);
}
