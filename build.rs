//! Builds the launcher, and fingerprints the sources that shape a toolchain.

use std::env;
use std::error::Error;
use std::fs;
use std::path::Path;
use std::process::Command;

use sha2::{Digest, Sha256};
use walkdir::WalkDir;

/// A change to any of these can change a toolchain's files, so it must change its store key.
const SHAPING: [&str; 6] =
    ["src/catalog.rs", "src/compat", "src/launcher", "src/recipe.rs", "src/toolchain", "src/tree"];

fn main() -> Result<(), Box<dyn Error>> {
    let mut hasher = Sha256::new();
    for source in SHAPING {
        println!("cargo::rerun-if-changed={source}");
        for entry in WalkDir::new(source).sort_by_file_name() {
            let entry = entry?;
            if entry.file_type().is_file() {
                hasher.update(fs::read(entry.path())?);
            }
        }
    }
    let fingerprint = hex::encode(hasher.finalize());
    println!("cargo::rustc-env=CUCLANG_FINGERPRINT={fingerprint}");
    build_launcher()
}

/// The launcher is static so that it starts wherever a toolchain goes. Cargo cannot link one
/// target of a package statically, hence the direct call.
fn build_launcher() -> Result<(), Box<dyn Error>> {
    let mut rustc = Command::new(env::var("RUSTC")?);
    rustc
        .args(["src/launcher/mod.rs", "--crate-name=launcher"])
        .args(["--edition=2024", "--cap-lints=allow"])
        .args(["--target", &env::var("TARGET")?])
        .args(["-Copt-level=s", "-Clto", "-Cpanic=abort", "-Cstrip=symbols"])
        .arg("-Ctarget-feature=+crt-static")
        .arg("-o")
        .arg(Path::new(&env::var("OUT_DIR")?).join("launcher"));
    if let Ok(linker) = env::var("RUSTC_LINKER") {
        rustc.arg(format!("-Clinker={linker}"));
    }
    if !rustc.status()?.success() {
        return Err("could not build the static launcher; is the C library's libc.a installed?".into());
    }
    Ok(())
}
