//! A toolchain as it appears inside an image or a sandbox.

use std::collections::BTreeMap;
use std::path::Path;

use crate::base::error::Result;
use crate::base::report;
use crate::spec::lock::System;
use crate::toolchain::smoke;
use crate::toolchain::tree::{Content, Description, Plan, Tree};
use crate::toolchain::{Environment, Installer};

pub const ROOT: &str = "/opt/cuclang";
pub const WORKSPACE: &str = "/workspace";

/// cuclang itself need not start there, so a script of its name offers `run` and `smoke`.
pub fn toolchain<'a>(installer: &Installer<'a>, system: Option<&System>) -> Result<Tree<'a>> {
    installer.plan.check_carries_its_sysroot("an image or a sandbox")?;
    let mut tree = installer.probed_tree()?;
    system.iter().try_for_each(|system| tree.check_starts_on(system))?;
    if system.is_some_and(|system| system.archives.iter().all(|archive| *archive.name != *"make")) {
        report::warn(
            "this lock gives images and sandboxes no Make or binutils; `cuclang lock --update bash` adds them",
        );
    }
    let Plan { locked, request, .. } = installer.plan;
    let archs = request.archs.iter().map(|arch| arch.bare() + "\n");
    tree.add_own("share/cuclang/archs", Content::text(archs.collect::<String>()))?;
    let variables = request.env.iter().filter(|(_, value)| !value.contains('\n'));
    let variables = variables.map(|(name, value)| format!("{name}={value}\n"));
    tree.add_own("share/cuclang/variables", Content::text(variables.collect::<String>()))?;
    let digests = locked.archives.iter().map(|archive| format!("{}\n", archive.sha256));
    tree.add_own("share/cuclang/archives", Content::text(digests.collect::<String>()))?;
    tree.add_own("share/cuclang/name", Content::text(format!("{}\n", locked.name)))?;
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
