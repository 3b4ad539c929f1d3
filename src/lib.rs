//! clang as a CUDA compiler: pinned, verified and working.
//!
//! Each folder may use only those above it. `docs/architecture.md` describes the flow, and
//! `tests/it/layering.rs` enforces the order.

// Services
mod base;

mod net;

mod oci;

mod store;

// The pipeline
mod spec;

mod compat;

mod fetch;

mod resolve;

mod toolchain;

mod output;

// What drives it
mod project;

pub mod cli;
