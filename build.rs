//! Builds the compiler driver, and fingerprints the sources that shape a toolchain.

use std::env;
use std::error::Error;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use sha2::{Digest, Sha256};
use walkdir::WalkDir;

/// A change to any of these can change a toolchain's files, so it must change its store key.
const SHAPING: [&str; 11] = [
    "containers/cuclang",
    "src/base/elf.rs",
    "src/base/platform.rs",
    "src/compat",
    "src/fetch",
    "src/output/artifact",
    "src/output/contained.rs",
    "src/spec/arch.rs",
    "src/spec/catalog.rs",
    "src/store",
    "src/toolchain",
];

const DRIVER_PACKAGE: &str = r#"
package = { name = "driver", edition = "2024" }
workspace = {}
profile.release = { opt-level = 2, lto = true, codegen-units = 1, panic = "abort", strip = true }
profile.quick = { inherits = "release", opt-level = 1, lto = "off", codegen-units = 16 }

[dependencies]
"#;

fn main() -> Result<(), Box<dyn Error>> {
    let mut hasher = Sha256::new();
    let driver = PathBuf::from(env::var("DEP_CUCLANG_CC_SOURCE")?);
    for source in SHAPING.map(PathBuf::from).into_iter().chain([driver.join("src")]) {
        println!("cargo::rerun-if-changed={}", source.display());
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
    if !build_with_musl(&driver, &own, &out.join("driver"))? {
        build_driver(
            &driver,
            &env::var("TARGET")?,
            env::var("RUSTC_LINKER").ok().as_deref(),
            &out.join("driver"),
        )?;
    }
    let other = if own == "aarch64" { "x86_64" } else { "aarch64" };
    println!("cargo::rustc-env=CUCLANG_FOREIGN_TARGET={other}-unknown-linux-musl");
    if !build_with_musl(&driver, other, &out.join("foreign-driver"))? {
        fs::write(out.join("foreign-driver"), "")?;
    }
    Ok(())
}

/// Returns whether Rust has that target. It needs no cross compiler and no static C library of the host's.
fn build_with_musl(source: &Path, processor: &str, output: &Path) -> Result<bool, Box<dyn Error>> {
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
        build_driver(source, &target, Some("rust-lld"), output)?;
    }
    Ok(libraries.exists())
}

/// The driver is static so that it starts wherever a toolchain goes. Cargo cannot link one program
/// of a build statically, nor hand it to a build script, hence a package and a build of its own.
fn build_driver(
    source: &Path,
    target: &str,
    linker: Option<&str>,
    output: &Path,
) -> Result<(), Box<dyn Error>> {
    // Shared by the builds of a profile, which would otherwise each compile its dependencies.
    let folder = output.ancestors().nth(3).ok_or("OUT_DIR has no parent")?.join("cuclang-driver");
    fs::create_dir_all(folder.join("src"))?;
    fs::write(folder.join("Cargo.toml"), format!("{DRIVER_PACKAGE}cuclang-cc.path = {source:?}\n"))?;
    fs::write(folder.join("src/main.rs"), "use cuclang_cc::main;\n")?;
    fs::write(folder.join("Cargo.lock"), fs::read("Cargo.lock")?)?;
    let mut flags = vec!["-Ctarget-feature=+crt-static".to_owned()];
    flags.extend(linker.map(|linker| format!("-Clinker={linker}")));
    flags.extend(env::var("CUCLANG_STATIC_LIBC").map(|folder| format!("-Lnative={folder}")));
    let mut cargo = Command::new(env::var("CARGO")?);
    let profile = if env::var("PROFILE")? == "release" { "release" } else { "quick" };
    cargo
        .args(["build", "--profile", profile, "--target", target, "--manifest-path"])
        .arg(folder.join("Cargo.toml"));
    cargo.env("CARGO_TARGET_DIR", &folder).env("CARGO_BUILD_BUILD_DIR", &folder);
    cargo.env("CARGO_ENCODED_RUSTFLAGS", flags.join("\x1f")).env_remove("RUSTC_WORKSPACE_WRAPPER");
    if !cargo.status()?.success() {
        return Err("could not build the static driver; is the C library's libc.a installed?".into());
    }
    fs::copy(folder.join(target).join(profile).join("driver"), output)?;
    Ok(())
}
