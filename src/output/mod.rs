//! What a toolchain becomes: images, bundles, sandboxes, shells, Nix caches and generated files.

pub mod artifact;
pub mod bundle;
pub mod compdb;
pub mod contained;
pub mod generate;
pub mod image;
pub mod nix;
pub mod sandbox;
pub mod shell;
