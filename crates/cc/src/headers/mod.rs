//! The header cache: the forced header and a source's first includes, precompiled.

mod cache;
mod preamble;
mod record;

pub use cache::Cache;
pub use preamble::{End, Preamble};
pub use record::{Obstacle, Record};
