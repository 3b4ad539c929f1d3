//! A release of the cuclang under test, on loopback.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::LazyLock;

use super::Finish;
use super::server::Server;

pub static FILES: LazyLock<PathBuf> = LazyLock::new(|| {
    let dir = Path::new(env!("CARGO_TARGET_TMPDIR")).join("release");
    let mut release = Command::new(concat!(env!("CARGO_MANIFEST_DIR"), "/scripts/release"));
    release.arg(std::env::consts::ARCH).env("DIST", &dir).env("BUILT", env!("CARGO_BIN_EXE_cuclang"));
    release.finish().succeeds();
    dir
});

pub static SERVER: LazyLock<Server> = LazyLock::new(|| Server::of_folder(&FILES));
