//! `cuclang compdb`

use serde_json::json;

use super::Bench;

#[test]
fn each_entry_is_translated_or_left_as_it_is() {
    let bench = Bench::new();
    let entry = |command: &str| json!({"directory": bench.project.dir, "file": "a.cu", "command": command, "output": "a.o"});
    let commands = [
        r#"ccache nvcc '-DA="x y"' -DB='a\\b' -I"c d" -arch=sm_86 -c a.cu"#,
        "nvcc --frobnicate a.cu",
        "clang++ -c a.cu --expt-relaxed-constexpr -Xcompiler -Wall,-ftrapv",
        "g++ -c a.cu",
    ];
    bench.project.write("compile_commands.json", &json!(commands.map(entry)).to_string());
    let finished = bench.project.run(["compdb"]).exits(0, &["left as it is", "--frobnicate"]);
    let entries = finished.json();
    let words = |number: usize| entries[number]["arguments"].as_array().unwrap();
    for word in ["-DA=\"x y\"", "-DB=a\\b", "-Ic d", "--offload-arch=sm_86"] {
        assert!(words(0).contains(&json!(word)), "{word} is not in {:?}", words(0));
    }
    assert!(words(2).contains(&json!("-Wall")) && !words(2).contains(&json!("-Xcompiler")));
    assert_eq!([&entries[1], &entries[3]], [&entry(commands[1]), &entry(commands[3])]);
}

#[test]
fn a_large_database_takes_little_memory() {
    let bench = Bench::new();
    let command = format!("nvcc -c a.cu {}", "-I/a/rather/long/path/to/some/folder/of/headers ".repeat(20));
    let entry = json!({"directory": "/", "file": "a.cu", "command": command}).to_string();
    bench.project.write("compile_commands.json", &format!("[{}]", vec![entry; 50_000].join(",")));
    let mut shell = std::process::Command::new("sh");
    shell.args([
        "-ec",
        "ulimit -d 150000; \"$0\" compdb | grep -c offload-arch",
        env!("CARGO_BIN_EXE_cuclang"),
    ]);
    assert_eq!(
        crate::support::Finish::finish(bench.project.prepare(&mut shell)).succeeds().stdout,
        "50000\n"
    );
}

#[test]
fn mj_writes_an_entry_for_every_source() {
    let bench = Bench::new();
    bench.project.write("b.cu", "");
    bench.project.write("c.cpp", "int main() {}");
    for goal in ["-c", ""] {
        let entries = bench.output(&format!("clang++ -MJ entries {goal} a.cu b.cu c.cpp; cat entries"));
        for file in ["a.cu", "b.cu", "c.cpp"] {
            assert_eq!(entries.matches(&format!("\"file\": \"{file}\"")).count(), 1, "{entries}");
        }
    }
}
