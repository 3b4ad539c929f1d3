//! Whether what a toolchain builds can run on a given GPU and driver.

use std::collections::BTreeSet;

use itertools::Itertools;

use super::tables;
use crate::base::error::Error;
use crate::base::version::Version;
use crate::compat::gpu::{Driver, Gpu};
use crate::spec::arch::Arch;

/// What a built program asks of the machine.
pub struct Needs<'a> {
    pub cuda: &'a Version,
    pub archs: &'a BTreeSet<Arch>,
    /// The CUDA release whose PTX version the program holds.
    pub ptx_of: &'a Version,
}

impl Needs<'_> {
    pub fn obstacle(&self, driver: &Driver, gpu: &Gpu) -> Option<Error> {
        let Self { cuda, archs, ptx_of } = *self;
        let (name, wanted) = (&gpu.name, gpu.arch);
        let built = archs.iter().join(", ");
        let add_arch = format!("add \"{wanted}\" to cuda.archs");
        if driver.cuda.major() < cuda.major() {
            let floor = tables::driver_floor(cuda.major())
                .map_or("a newer one".into(), |floor| format!("{floor} or later"));
            let error = Error::new(format!("the driver ({}) is too old for CUDA {cuda}", driver.describe()));
            Some(
                error.hint(format!(
                    "upgrade the driver to {floor}, or set cuda.version = \"{}\"",
                    driver.cuda
                )),
            )
        } else if archs.iter().any(|arch| arch.runs_on(wanted)) {
            None
        } else if !archs.iter().any(|arch| arch.compiles_for(wanted)) {
            Some(Error::new(format!("there is no code for this architecture: the {name} is {wanted}, and the build is for {built}")).hint(add_arch))
        } else if driver.cuda < *ptx_of {
            let error = Error::new(format!(
                "the {name} is {wanted}, and the driver ({}) is too old to compile the PTX of a build for {built}",
                driver.describe()
            ));
            Some(error.hint(format!("{add_arch}, or upgrade the driver")))
        } else {
            None
        }
    }
}
