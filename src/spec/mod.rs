//! What the user asks for, and the exact archives that answer it.

pub mod arch;
pub mod catalog;
pub mod lock;
pub mod manifest;
