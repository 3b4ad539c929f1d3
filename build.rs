//! Builds the launcher, and fingerprints the sources that shape a toolchain.

use std::env;
use std::error::Error;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use sha2::{Digest, Sha256};
use walkdir::WalkDir;

/// A change to any of these can change a toolchain's files, so it must change its store key.
const SHAPING: [&str; 12] = [
    "containers/cuclang",
    "src/base/elf.rs",
    "src/base/platform.rs",
    "src/compat",
    "src/fetch",
    "src/launcher",
    "src/output/artifact",
    "src/output/contained.rs",
    "src/spec/arch.rs",
    "src/spec/catalog.rs",
    "src/store",
    "src/toolchain",
];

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
    let out = PathBuf::from(env::var("OUT_DIR")?);
    let own = env::var("CARGO_CFG_TARGET_ARCH")?;
    if !build_with_musl(&own, &out.join("launcher"))? {
        build_launcher(
            &env::var("TARGET")?,
            env::var("RUSTC_LINKER").ok().as_deref(),
            &out.join("launcher"),
        )?;
    }
    let other = if own == "aarch64" { "x86_64" } else { "aarch64" };
    println!("cargo::rustc-env=CUCLANG_FOREIGN_TARGET={other}-unknown-linux-musl");
    if !build_with_musl(other, &out.join("foreign-launcher"))? {
        fs::write(out.join("foreign-launcher"), "")?;
    }
    Ok(())
}

/// Returns whether Rust has that target. It needs no cross compiler and no static C library of the host's.
fn build_with_musl(processor: &str, output: &Path) -> Result<bool, Box<dyn Error>> {
    let target = format!("{processor}-unknown-linux-musl");
    let printed =
        Command::new(env::var("RUSTC")?).args(["--print=target-libdir", "--target", &target]).output()?;
    let libraries = PathBuf::from(String::from_utf8(printed.stdout)?.trim_end());
    // rustup rewrites this list when it adds a target.
    if let Some(list) =
        libraries.ancestors().nth(2).map(|dir| dir.join("components")).filter(|list| list.exists())
    {
        println!("cargo::rerun-if-changed={}", list.display());
    }
    if libraries.exists() {
        build_launcher(&target, Some("rust-lld"), output)?;
    }
    Ok(libraries.exists())
}

/// The launcher is static so that it starts wherever a toolchain goes. Cargo cannot link one
/// target of a package statically, hence the direct call.
fn build_launcher(target: &str, linker: Option<&str>, output: &Path) -> Result<(), Box<dyn Error>> {
    let mut rustc = Command::new(env::var("RUSTC")?);
    rustc
        .args(["src/launcher/mod.rs", "--crate-name=launcher"])
        .args(["--edition=2024", "--cap-lints=allow"])
        .args(["--target", target])
        .args(["-Copt-level=s", "-Clto", "-Cpanic=abort", "-Cstrip=symbols"])
        .arg("-Ctarget-feature=+crt-static")
        .arg("-o")
        .arg(output);
    if let Ok(folder) = env::var("CUCLANG_STATIC_LIBC") {
        rustc.arg(format!("-Lnative={folder}"));
    }
    if let Some(linker) = linker {
        rustc.arg(format!("-Clinker={linker}"));
    }
    if !rustc.status()?.success() {
        return Err("could not build the static launcher; is the C library's libc.a installed?".into());
    }
    Ok(())
}
