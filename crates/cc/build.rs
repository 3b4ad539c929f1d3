//! Tells cuclang's build script, which compiles the driver as a static program, where it is.

fn main() {
    println!("cargo::rerun-if-changed=build.rs");
    println!("cargo::metadata=source={}", std::env::var("CARGO_MANIFEST_DIR").expect("cargo sets it"));
}
