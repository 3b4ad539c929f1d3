//! Commands killed at seeded random moments. `KILLS` sets how many.

use std::fs;
use std::process::Stdio;
use std::thread;
use std::time::Instant;

use sha2::{Digest, Sha256};

use crate::support::channel::{Channel, Package, noise};
use crate::support::{MANIFEST, Project, listing};

const COMMANDS: [&str; 6] = [
    "install",
    "image --output out/image.tar",
    "bundle --output out/bundle.tar",
    "store gc",
    "install --prefix out/copy",
    "image --output out/layout",
];

/// After each kill, a rerun must give what an undisturbed run gives, and leave nothing else.
pub fn kill_and_rerun(project: &Project, default: usize) {
    let kills = std::env::var("KILLS").map_or(default, |count| count.parse().unwrap());
    let mut fractions = (0u32..).map(|seed| f64::from(Sha256::digest(seed.to_le_bytes())[0]) / 256.0);
    let text = project.read("cuclang.toml");
    for (number, command) in COMMANDS.iter().enumerate().take(kills) {
        let reset = || {
            let _ = (fs::remove_dir_all(&project.home), fs::remove_dir_all(project.dir.join("out")));
            fs::create_dir(project.dir.join("out")).unwrap();
            if *command == "store gc" {
                project.write("cuclang.toml", &format!("{}\n", text.replace("sm_", "sm_86,sm_")));
                project.run(["install"]).succeeds();
                project.write("cuclang.toml", &text);
                project.run(["install"]).succeeds();
            }
        };
        let outcome = || {
            project.run(["store", "verify", "--dry-run"]).succeeds();
            assert!(project.stored("staging").is_empty(), "{command}");
            let toolchains = project.stored("toolchains").into_iter().map(|root| listing(&root));
            (listing(&project.dir.join("out")), toolchains.collect::<Vec<_>>())
        };
        reset();
        let started = Instant::now();
        project.run(command.split(' ')).succeeds();
        let (duration, expected) = (started.elapsed(), outcome());
        let mut left = (kills - number).div_ceil(COMMANDS.len());
        while left > 0 {
            reset();
            let mut process = project
                .cuclang(command.split(' '))
                .stdout(Stdio::null())
                .stderr(Stdio::null())
                .spawn()
                .unwrap();
            thread::sleep(duration.mul_f64(fractions.next().unwrap()));
            process.kill().unwrap();
            left -= usize::from(!process.wait().unwrap().success());
            project.run(["store", "verify", "--dry-run"]).succeeds();
            project.run(command.split(' ')).succeeds();
            assert!(outcome() == expected, "{command}");
        }
    }
}

#[test]
fn a_rerun_after_a_kill_gives_the_right_files() {
    let large = (0..300).fold(Package::new("large", "1"), |package, number| {
        package.file(&format!("lib/{number}"), &noise(number * 8))
    });
    let (project, _server) =
        Project::served(&format!("{MANIFEST}[packages]\nlarge = '1'"), &Channel::minimal().with(large));
    kill_and_rerun(&project, 36);
}
