//! The few calls into the driver's library.

use std::ffi::{CStr, c_char, c_int, c_uint};
use std::mem::ManuallyDrop;
use std::path::PathBuf;

use libloading::Library;

use super::{CUDA_ERROR_NO_DEVICE, CUDA_ERROR_STUB_LIBRARY, Driver, Gpu, Problem};
use crate::spec::arch::Arch;

pub const NAME: &str = "libcuda.so.1";
const COMPUTE_CAPABILITY_MAJOR: c_int = 75;
const COMPUTE_CAPABILITY_MINOR: c_int = 76;

/// Calls a function of the driver API, whose parameter types are given with the arguments.
macro_rules! call {
    ($library:expr, $name:literal, $($argument:expr => $type:ty),*) => {
        // SAFETY: the types are those of cuda.h, and every pointer is to a live local.
        match unsafe { $library.get::<unsafe extern "C" fn($($type),*) -> c_int>($name).map(|function| function($($argument),*)) } {
            Ok(0) => Ok(()),
            Ok(CUDA_ERROR_STUB_LIBRARY) => Err(Problem::Stub(loaded_path())),
            Ok(code) => Err(Problem::Failed(code)),
            Err(_) => Err(Problem::NoLibrary),
        }
    };
}

pub fn query() -> Result<Driver, Problem> {
    // SAFETY: this runs the driver's initialisers, as any CUDA program does. It is never
    // unloaded, since it starts threads.
    let library = ManuallyDrop::new(unsafe { Library::new(NAME) }.map_err(|_| Problem::NoLibrary)?);
    let (mut version, mut count) = (0, 0);
    call!(library, "cuInit", 0 => c_uint)?;
    call!(library, "cuDriverGetVersion", &mut version => *mut c_uint)?;
    call!(library, "cuDeviceGetCount", &mut count => *mut c_int)?;
    if count == 0 {
        return Err(Problem::Failed(CUDA_ERROR_NO_DEVICE));
    }
    let path = loaded_path();
    let suffix = path.file_name().and_then(|name| name.to_str()?.strip_prefix("libcuda.so."));
    Ok(Driver {
        version: suffix.filter(|suffix| suffix.len() > "1.1".len()).map(str::to_owned),
        cuda: (version / 1000, version % 1000 / 10).into(),
        gpus: (0..count).map(|ordinal| gpu(&library, ordinal)).collect::<Result<_, _>>()?,
        path,
    })
}

/// Where the driver's library is, found without starting the driver.
pub fn locate() -> Option<PathBuf> {
    // SAFETY: as in `query`.
    let _library = ManuallyDrop::new(unsafe { Library::new(NAME) }.ok()?);
    Some(loaded_path())
}

fn gpu(library: &Library, ordinal: c_int) -> Result<Gpu, Problem> {
    let mut device = 0;
    let mut name = [0u8; 256];
    call!(library, "cuDeviceGet", &mut device => *mut c_int, ordinal => c_int)?;
    call!(library, "cuDeviceGetName", name.as_mut_ptr().cast() => *mut c_char, 255 => c_int, device => c_int)?;
    let attribute = |which| {
        let mut value = 0;
        call!(library, "cuDeviceGetAttribute", &mut value => *mut c_uint, which => c_int, device => c_int)
            .map(|()| value)
    };
    Ok(Gpu {
        name: CStr::from_bytes_until_nul(&name).unwrap_or_default().to_string_lossy().into_owned(),
        arch: Arch::forward(attribute(COMPUTE_CAPABILITY_MAJOR)? * 10 + attribute(COMPUTE_CAPABILITY_MINOR)?),
    })
}

/// The file that the loader chose, with links resolved.
fn loaded_path() -> PathBuf {
    let maps = std::fs::read_to_string("/proc/self/maps").unwrap_or_default();
    let mapping = maps.lines().find(|line| line.contains("/libcuda.so"));
    mapping.and_then(|line| Some(&line[line.find('/')?..])).unwrap_or(NAME).into()
}
