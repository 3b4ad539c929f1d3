//! The GPU's devices and the driver's own libraries, and nothing else from their folders.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use crate::compat::gpu;

pub const FOLDER: &str = "/run/nvidia";
const DEVICES: [&str; 2] = ["nvidia", "dxg"];
const LIBRARIES: [&str; 7] = [
    "libcuda.so",
    "libcudadebugger.so",
    "libdxcore.so",
    "libnvidia-gpucomp.so",
    "libnvidia-ml.so",
    "libnvidia-nvvm",
    "libnvidia-ptxjitcompiler.so",
];
/// What the driver reads as it starts.
const DESCRIPTIONS: [&str; 4] =
    ["/sys/bus/pci", "/sys/devices", "/sys/module/nvidia", "/sys/module/nvidia_uvm"];

/// Returns whether there was a driver to pass in.
pub fn pass_in(bwrap: &mut Command) -> bool {
    let Some(folder) = gpu::driver_folder() else { return false };
    for device in named(Path::new("/dev"), &DEVICES) {
        bwrap.arg("--dev-bind").args([&device, &device]);
    }
    for library in named(&folder, &LIBRARIES) {
        let inside = Path::new(FOLDER).join(library.file_name().unwrap_or_default());
        bwrap.arg("--ro-bind-try").args([library, inside]);
    }
    for path in DESCRIPTIONS {
        bwrap.args(["--ro-bind-try", path, path]);
    }
    true
}

fn named(folder: &Path, starts: &[&str]) -> impl Iterator<Item = PathBuf> {
    let entries = fs::read_dir(folder).into_iter().flatten().flatten();
    let is_named = |entry: &fs::DirEntry| {
        starts.iter().any(|start| entry.file_name().to_string_lossy().starts_with(start))
    };
    entries.filter(is_named).map(|entry| entry.path())
}
