//! Runs the real binary. `real` uses conda-forge's packages; the others use small generated ones.

mod archives;
mod check;
mod commands;
mod downloads;
mod layering;
mod locking;
mod real;
mod registries;
mod support;
