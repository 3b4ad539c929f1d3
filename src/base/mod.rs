//! What any program needs: errors, digests, paths, files and threads. Nothing here knows of CUDA.

pub mod allocator;
pub mod digest;
pub mod elf;
pub mod error;
pub mod files;
pub mod inventory;
pub mod parallel;
pub mod platform;
pub mod rel_path;
pub mod report;
pub mod version;
