//! Input past a stated limit is refused quickly, and in little memory.

use std::io::{self, Read};
use std::os::unix::fs::symlink;
use std::process::Command;

use tar::{EntryType, Header};

use crate::support::channel::{Channel, Package};
use crate::support::server::Server;
use crate::support::vendors::{channel, sha256};
use crate::support::{Finish, Finished, MANIFEST, Project, manifest};

/// At most 20 s of the processor, 512 MiB of memory, and files of 64 MiB.
fn capped(project: &Project, command: &str) -> Finished {
    let mut shell = Command::new("bash");
    shell.args([
        "-c",
        &format!("ulimit -t 20 -d 524288 -f 65536; exec \"$0\" {command}"),
        env!("CARGO_BIN_EXE_cuclang"),
    ]);
    project.prepare(&mut shell).finish()
}

fn header(kind: EntryType, path: &str, size: u64) -> Vec<u8> {
    let mut header = Header::new_gnu();
    header.set_entry_type(kind);
    header.set_path(path).unwrap();
    header.set_mode(0o644);
    header.set_size(size);
    header.set_cksum();
    header.as_bytes().to_vec()
}

fn named(path: &str) -> Vec<u8> {
    let mut tar = tar::Builder::new(Vec::new());
    let mut header = Header::new_gnu();
    header.set_size(0);
    tar.append_data(&mut header, path, io::empty()).unwrap();
    tar.into_inner().unwrap()
}

#[test]
fn bombs_are_refused() {
    let zeros = zstd::encode_all(io::repeat(0).take(64 << 20), 1).unwrap().repeat(128);
    let frame = |bytes: Vec<u8>| zstd::encode_all(&bytes[..], 1).unwrap();
    let huge = |kind, path| [frame(header(kind, path, 8 << 30)), zeros.clone()].concat();
    let mut wide = zstd::Encoder::new(Vec::new(), 1).unwrap();
    wide.window_log(31).unwrap();
    io::Write::write_all(&mut wide, &named("bin/clang")).unwrap();
    let cases = [
        (huge(EntryType::Regular, "bin/clang"), "it unpacks to more than"),
        (huge(EntryType::Regular, "share/unwanted"), "it unpacks to more than"),
        (huge(EntryType::GNULongName, "name"), "an entry's header is over 64"),
        (huge(EntryType::XHeader, "attributes"), "an entry's header is over 64"),
        (frame(header(EntryType::Directory, "bin", 0).repeat(1000)).repeat(201), "more than 200000 entries"),
        (frame(named(&"a/".repeat(70))), "64 levels"),
        (frame(named(&"a".repeat(2000))), "over 1024 bytes"),
        (wide.finish().unwrap(), "too much memory"),
    ];
    for (bytes, cause) in cases {
        let digest = sha256(&bytes);
        let server = Server::start(
            channel()
                .files()
                .into_iter()
                .chain([(format!("/url/{digest}/llvm-project-a.tar.zst"), bytes)])
                .collect(),
        );
        let llvm = format!("version = 22\nurl = 'file:///a.tar.zst'\nsha256 = '{digest}'");
        let project = Project::new(&manifest(&llvm, "version = 12.9"), &server.url);
        capped(&project, "install").exits(1, &[cause]);
        project.assert_nothing_installed();
    }
}

#[test]
fn hostile_metadata_is_refused() {
    let commands = |text: &str| format!(r#"{{"noarch": {{"entry_points": ["{text}"]}}}}"#);
    let cases = [
        (commands("../../x = a:b"), "malformed Python command"),
        (commands(".. = a:b"), "not a safe relative path"),
        (commands("x = a:b(); import os"), "malformed Python command"),
        ("[".repeat(1 << 20), "info/link.json is damaged"),
        (" ".repeat(33 << 20), "info/link.json is over 32"),
    ];
    for (note, cause) in cases {
        let channel =
            Channel::minimal().with(Package::new("extra", "1").file("info/link.json", note.as_bytes()));
        let (project, _server) = Project::served(&format!("{MANIFEST}[packages]\nextra = '1'"), &channel);
        capped(&project, "install").exits(1, &[cause]);
        project.assert_nothing_installed();
    }
}

#[test]
fn outsized_or_hostile_manifests_and_locks_are_refused() {
    let (project, _server) = Project::served(MANIFEST, &Channel::minimal());
    let lock = project.read("cuclang.lock");
    let numbers = (18..400).map(|number| format!("{number},")).collect::<String>();
    let cases = [
        ("cuclang.toml", "#".repeat(1 << 20), 2, "at most 256"),
        ("cuclang.toml", format!("a = {}", "[".repeat(100_000)), 2, "not valid TOML"),
        ("cuclang.toml", format!("{MANIFEST}[matrix]\nllvm = [{numbers}]"), 2, "at most 256 entries"),
        ("cuclang.lock", "#".repeat(5 << 20), 1, "at most 4"),
        ("cuclang.lock", lock.replace("\"2.46\"", r#""\u001b[2J""#), 1, "control character"),
        (
            "cuclang.lock",
            lock.replace("name = \"clang-22\"", "name = \"../x\""),
            1,
            "not a safe relative path",
        ),
        ("cuclang.lock", lock.replace("\"conda-forge\"", "\"../x\""), 1, "not the name of a channel"),
    ];
    for (file, text, status, cause) in cases {
        project.write("cuclang.toml", MANIFEST);
        project.write(file, &text);
        let refusal = capped(&project, "install").exits(status, &[cause]);
        assert!(refusal.stderr.len() < 4096);
    }
    let relink = |target: &str| {
        std::fs::remove_file(project.dir.join("cuclang.lock")).unwrap();
        symlink(target, project.dir.join("cuclang.lock")).unwrap();
    };
    relink("/dev/zero");
    capped(&project, "install").exits(1, &["is not a file"]);
    relink("profile");
    project.write("profile", "precious");
    capped(&project, "lock --update").exits(1, &["a link to something other than a lock"]);
    assert_eq!(project.read("profile"), "precious");
}
