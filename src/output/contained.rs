//! A toolchain as it appears inside an image or a sandbox.

use std::collections::BTreeMap;
use std::path::Path;

use crate::base::error::Result;
use crate::spec::lock::System;
use crate::toolchain::smoke;
use crate::toolchain::tree::{Content, Description, Tree};
use crate::toolchain::{Environment, Installer};

pub const ROOT: &str = "/opt/cuclang";
pub const WORKSPACE: &str = "/workspace";

/// cuclang itself need not start there, so a script of its name offers the smoke test.
pub fn toolchain<'a>(installer: &Installer<'a>, system: Option<&System>) -> Result<Tree<'a>> {
    installer.plan.check_carries_its_sysroot("an image or a sandbox")?;
    let mut tree = installer.probed_tree()?;
    system.iter().try_for_each(|system| tree.check_starts_on(system))?;
    for (name, text) in smoke::sources() {
        tree.add_own(&format!("share/cuclang/smoke/{name}"), Content::text(*text))?;
    }
    let script = Content::program(include_bytes!("../../containers/cuclang"));
    tree.add_own(&format!("{}/cuclang", installer.plan.describe().programs), script)?;
    Ok(tree)
}

/// The toolchain's variables on top of `inherited`.
pub fn environment(
    description: &Description,
    mut inherited: BTreeMap<String, String>,
) -> Result<BTreeMap<String, String>> {
    let own = Environment::over(Path::new(ROOT), description, &|name| inherited.get(name).map(Into::into))?;
    inherited.extend(own.0);
    Ok(inherited)
}
