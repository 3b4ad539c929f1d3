//! The GPU's devices and the driver's own libraries, and nothing else from their folders.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use itertools::Itertools;

use crate::compat::gpu::{self, Gpus};

pub const FOLDER: &str = "/run/nvidia";
const DEVICES: [&str; 2] = ["nvidia", "dxg"];
/// The driver makes it on first use through a setuid program, which cannot run in a sandbox.
const LATE_DEVICE: &str = "dev/nvidia-uvm";
/// Those whose names need not end in the driver's version.
const LIBRARIES: [&str; 7] = [
    "libcuda.so",
    "libcudadebugger.so",
    "libdxcore.so",
    "libnvidia-gpucomp.so",
    "libnvidia-ml.so",
    "libnvidia-nvvm",
    "libnvidia-ptxjitcompiler.so",
];
/// On WSL2, libcuda only loads the real driver from one of the folders here, by that path.
const DRIVER_STORE: &str = "usr/lib/wsl/drivers";
/// What the driver reads as it starts.
const DESCRIPTIONS: [&str; 4] =
    ["/sys/bus/pci", "/sys/devices", "/sys/module/nvidia", "/sys/module/nvidia_uvm"];

/// Returns whether there was a driver to pass in.
pub fn pass_in(bwrap: &mut Command) -> bool {
    let Some(folder) = gpu::driver_folder() else { return false };
    mount(bwrap, Path::new("/"), &folder, || drop(Gpus::find()));
    true
}

fn mount(bwrap: &mut Command, root: &Path, folder: &Path, start_driver: impl FnOnce()) {
    if !root.join(LATE_DEVICE).exists() && !root.join("dev/dxg").exists() {
        start_driver();
    }
    for device in entries(&root.join("dev")).filter(|path| begins(path, &DEVICES)) {
        bwrap.arg("--dev-bind").args([&device, &device]);
    }
    let core = folder.join("libcuda.so.1").canonicalize().unwrap_or_default();
    let suffix = name(&core).strip_prefix("libcuda").filter(|suffix| suffix.len() > ".so.1.1".len());
    let has_version = |path: &Path| {
        suffix.is_some_and(|suffix| path.canonicalize().is_ok_and(|real| name(&real).ends_with(suffix)))
    };
    let is_library =
        |path: &PathBuf| begins(path, &LIBRARIES) || (begins(path, &["libnv"]) && has_version(path));
    for library in entries(folder).filter(is_library) {
        bwrap.arg("--ro-bind-try").args([&library, &Path::new(FOLDER).join(name(&library))]);
    }
    let stores = entries(&root.join(DRIVER_STORE)).filter(|store| store.join("libcuda.so.1.1").exists());
    for path in stores.chain(DESCRIPTIONS.map(PathBuf::from)) {
        bwrap.arg("--ro-bind-try").args([&path, &path]);
    }
}

fn entries(folder: &Path) -> impl Iterator<Item = PathBuf> + use<> {
    fs::read_dir(folder).into_iter().flatten().flatten().map(|entry| entry.path()).sorted()
}

fn name(path: &Path) -> &str {
    path.file_name().and_then(|name| name.to_str()).unwrap_or_default()
}

fn begins(path: &Path, starts: &[&str]) -> bool {
    starts.iter().any(|start| name(path).starts_with(start))
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Where each of a machine's files is mounted. `a>b` is a link, and starting the driver makes its late device.
    fn mounted(files: &str) -> Vec<String> {
        let scratch = tempfile::tempdir().unwrap();
        let root = scratch.path();
        for file in files.split_whitespace() {
            let (path, target) = file.split_once('>').unwrap_or((file, ""));
            let path = root.join(path);
            fs::create_dir_all(path.parent().unwrap()).unwrap();
            if target.is_empty() { fs::write(path, "") } else { std::os::unix::fs::symlink(target, path) }
                .unwrap();
        }
        let mut bwrap = Command::new("bwrap");
        mount(&mut bwrap, root, &root.join("lib"), || fs::write(root.join(LATE_DEVICE), "").unwrap());
        let inside =
            bwrap.get_args().skip(2).step_by(3).map(Path::new).filter(|path| !path.starts_with("/sys"));
        inside
            .map(|path| path.strip_prefix(root).or(path.strip_prefix(FOLDER)).unwrap().display().to_string())
            .collect()
    }

    #[test]
    fn the_driver_is_started_and_every_library_of_its_version_passes_in() {
        let files = "dev/nvidia0 dev/sda lib/libc.so.6 lib/libcuda.so.580.1.2 lib/libcuda.so.1>libcuda.so.580.1.2 \
                     lib/libnvidia-tileiras.so.580.1.2 lib/libnvidia-cfg.so.580.1.2 lib/libnvidia-cfg.so.1>libnvidia-cfg.so.580.1.2 \
                     lib/libnvidia-cfg.so.570.9";
        let expected = "dev/nvidia-uvm dev/nvidia0 libcuda.so.1 libcuda.so.580.1.2 libnvidia-cfg.so.1 libnvidia-cfg.so.580.1.2 \
                        libnvidia-tileiras.so.580.1.2";
        assert_eq!(mounted(files).join(" "), expected);
    }

    #[test]
    fn on_wsl_nvidias_driver_store_keeps_its_path() {
        let files = "dev/dxg lib/libcuda.so.1 lib/libdxcore.so lib/libnvidia-gpucomp.so usr/lib/wsl/drivers/nv/libcuda.so.1.1 \
                     usr/lib/wsl/drivers/printer/a.dll";
        assert_eq!(
            mounted(files).join(" "),
            "dev/dxg libcuda.so.1 libdxcore.so libnvidia-gpucomp.so usr/lib/wsl/drivers/nv"
        );
    }
}
