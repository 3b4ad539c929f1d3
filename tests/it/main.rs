//! Runs the real binary. `real` uses conda-forge's packages; the others use small generated ones.

mod archives;
mod check;
mod commands;
mod credentials;
mod downloads;
mod editing;
mod folders;
mod formats;
mod histories;
mod kills;
mod layering;
mod limits;
mod locking;
mod real;
mod registries;
mod registry_habits;
mod releases;
mod sources;
mod store;
mod support;
