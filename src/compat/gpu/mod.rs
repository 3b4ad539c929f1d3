//! This machine's NVIDIA driver and GPUs, as a CUDA program would find them.

mod libcuda;

use std::env;
use std::path::{Path, PathBuf};

use serde::Serialize;

use crate::base::error::Error;
use crate::base::version::Version;
use crate::spec::arch::Arch;
use cuclang_cc::toolchain::loader::DRIVER_FOLDERS;

const CUDA_ERROR_STUB_LIBRARY: i32 = 34;
const CUDA_ERROR_NO_DEVICE: i32 = 100;
const CUDA_ERROR_SYSTEM_DRIVER_MISMATCH: i32 = 803;

pub enum Gpus {
    /// There is none to use, which is no fault.
    Absent(Problem),
    /// There is one, but CUDA cannot use it.
    Unusable(Problem),
    Ready(Driver),
}

pub enum Problem {
    NoLibrary,
    /// The library exists, but not where the loader looks.
    OffLoaderPath(&'static str),
    Stub(PathBuf),
    Hidden,
    /// `cuInit` returned this code.
    Failed(i32),
}

#[derive(Serialize)]
pub struct Driver {
    pub path: PathBuf,
    /// Unknown on WSL2, where the library's name does not hold it.
    pub version: Option<String>,
    /// The newest CUDA that it fully supports.
    pub cuda: Version,
    /// Never empty.
    pub gpus: Vec<Gpu>,
}

#[derive(Serialize)]
pub struct Gpu {
    pub name: String,
    pub arch: Arch,
}

impl Gpus {
    pub fn find() -> Self {
        match libcuda::query() {
            Ok(driver) => Self::Ready(driver),
            Err(Problem::Failed(CUDA_ERROR_NO_DEVICE)) if env::var_os("CUDA_VISIBLE_DEVICES").is_some() => {
                Self::Absent(Problem::Hidden)
            }
            Err(problem) if !has_device_file() => Self::Absent(problem),
            Err(Problem::NoLibrary) => {
                let holds_driver = |folder: &&str| Path::new(folder).join(libcuda::NAME).exists();
                let folder = DRIVER_FOLDERS.map(|(folder, _)| folder).into_iter().find(holds_driver);
                Self::Unusable(folder.map_or(Problem::NoLibrary, Problem::OffLoaderPath))
            }
            Err(problem) => Self::Unusable(problem),
        }
    }

    pub fn driver(&self) -> Option<&Driver> {
        match self {
            Self::Ready(driver) => Some(driver),
            _ => None,
        }
    }
}

impl Problem {
    pub fn explain(&self) -> Error {
        let (what, remedy) = match self {
            Self::NoLibrary => (
                format!("the driver's library, {}, cannot be loaded", libcuda::NAME),
                "install NVIDIA's driver; in a container, start it with --gpus all".into(),
            ),
            Self::OffLoaderPath(folder) => (
                format!("the driver is in {folder}, where programs do not look for it"),
                format!("add {folder} to LD_LIBRARY_PATH"),
            ),
            Self::Stub(path) => (
                format!("the stub library {} is loaded in place of the driver", path.display()),
                "the stub is only for linking: take its folder out of LD_LIBRARY_PATH and ld.so.conf".into(),
            ),
            Self::Hidden => ("CUDA_VISIBLE_DEVICES hides every GPU".into(), "unset it".into()),
            Self::Failed(CUDA_ERROR_SYSTEM_DRIVER_MISMATCH) => (
                "the driver's library and its kernel module have different versions".into(),
                "reboot after a driver upgrade, and remove any cuda-compat folder from LD_LIBRARY_PATH"
                    .into(),
            ),
            Self::Failed(code) => (
                format!("the driver fails to start, with CUDA error {code}"),
                "check `nvidia-smi`, and that this user may open /dev/nvidia*".into(),
            ),
        };
        Error::new(what).hint(remedy)
    }
}

impl Driver {
    /// The kind of system that the library's location shows.
    pub fn platform(&self) -> &'static str {
        let is_here = |folder: &str| {
            Path::new(folder).join(libcuda::NAME).canonicalize().is_ok_and(|real| real == self.path)
        };
        DRIVER_FOLDERS.iter().find(|(folder, _)| is_here(folder)).map_or("standard", |(_, platform)| platform)
    }

    pub fn describe(&self) -> String {
        format!("{}, for CUDA up to {}", self.version.as_deref().unwrap_or("version unknown"), self.cuda)
    }
}

/// The folder of the driver's libraries, if this machine has a GPU.
pub fn driver_folder() -> Option<PathBuf> {
    let known = || {
        DRIVER_FOLDERS
            .iter()
            .find_map(|(folder, _)| Path::new(folder).join(libcuda::NAME).canonicalize().ok())
    };
    let library = has_device_file().then(|| libcuda::locate().or_else(known))??;
    library.parent().map(Path::to_owned)
}

/// PCI devices would not do: a container sees those of its host even when it was given no GPU.
fn has_device_file() -> bool {
    let is_gpu = |name: &str| name.strip_prefix("nvidia").is_some_and(|number| number.parse::<u32>().is_ok());
    let mut devices = std::fs::read_dir("/dev").into_iter().flatten().flatten();
    let on_wsl =
        Path::new("/dev/dxg").exists() && Path::new(DRIVER_FOLDERS[0].0).join(libcuda::NAME).exists();
    on_wsl || devices.any(|device| is_gpu(&device.file_name().to_string_lossy()))
}
