//! `cuclang bundle`

use itertools::Itertools;

use super::Context;
use super::destination::Destination;
use crate::base::error::Result;
use crate::oci::descriptor::reference;
use crate::output::artifact::Artifact;
use crate::output::bundle;

pub fn run(context: &Context, destination: &Destination) -> Result<()> {
    let project = context.project()?;
    let name = match destination.reference()? {
        Some(pushed) => pushed,
        None => reference(&format!("{}-bundle", context.request(&project)?.image_name()))?,
    };
    let lock = context.lock(&project)?;
    let installers = context.installers_by_platform(&project, &lock)?;
    let bundles = installers.iter().map(bundle::pack);
    destination.deliver(context, &Artifact::index(bundles.try_collect()?), &name, true)
}
