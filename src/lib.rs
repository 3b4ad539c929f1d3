//! clang as a CUDA compiler: pinned, verified and working.
//!
//! The modules stand in dependency order: each may use only those of the groups above it.
//! `docs/architecture.md` describes the flow, and `tests/it/layering.rs` enforces the order.

// Vocabulary
mod allocator;
mod arch;
mod digest;
mod elf;
mod error;
mod files;
#[cfg(test)]
mod fuzz;
mod inventory;
pub mod launcher;
mod parallel;
mod platform;
mod rel_path;
mod report;
mod source;
mod version;

// Knowledge and machinery
mod archive;
mod catalog;
mod descriptor;
mod gpu;
mod net;
mod store;

// Folders and registries that archives come from
mod folder;
mod registry;

// What the user asks for
mod manifest;

// Whether it can work, and from which archives
mod compat;
mod lock;

// Which of their files are kept
mod recipe;

// Getting archives
mod fetch;
mod role;

// Choosing archives, copying them, and the toolchain as a list of files
mod mirror;
mod resolve;
mod tree;

// The toolchain on disk, and files as layers
mod oci;
mod toolchain;

// What is done with it
mod bundle;
mod compdb;
mod generate;
mod nix;
mod shell;
mod smoke;

// The toolchain apart from the host
mod contained;

// Where it is contained
mod image;
mod sandbox;

// A manifest, its lock and the store, together
mod project;

// Diagnosis
mod doctor;

// The command line
pub mod cli;
