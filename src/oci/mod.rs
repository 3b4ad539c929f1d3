//! The OCI image format, and the registries that serve it.

pub mod descriptor;
pub mod registry;
