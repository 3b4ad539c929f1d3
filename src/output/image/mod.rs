//! A container image of a toolchain, with a layer for each role.

mod base;
mod config;
mod sbom;

use std::collections::BTreeMap;
use std::time::Duration;

use itertools::Itertools;

use crate::base::error::Result;
use crate::fetch::role::Role;
use crate::oci::descriptor;
use crate::output::artifact::{Artifact, Blob, Layer, Packing};
use crate::output::contained::{self, ROOT, WORKSPACE};
use crate::spec::lock::Lock;
use crate::spec::manifest::ImageSettings;
use crate::toolchain::Installer;
use crate::toolchain::tree::{Content, SYSTEM_ROOT, Tree};
use base::Base;

const SBOM: &str = "share/cuclang/sbom.spdx.json";
/// The folders of a self-contained image that hold no file, with their modes and owners.
const FOLDERS: [(&str, u32, u64); 9] = [
    ("/etc/ld.so.conf.d", 0o755, 0),
    ("/home", 0o755, 0),
    ("/home/user", 0o755, 1000),
    ("/root", 0o700, 0),
    ("/run", 0o755, 0),
    ("/tmp", 0o1777, 0),
    ("/var", 0o755, 0),
    ("/var/tmp", 0o1777, 0),
    (WORKSPACE, 0o1777, 0),
];

pub struct Builder<'a> {
    pub lock: &'a Lock,
    pub settings: &'a ImageSettings,
    pub packing: Packing,
}

impl Builder<'_> {
    pub fn build(&self, installer: &Installer) -> Result<Artifact> {
        let Installer { fetcher, plan, .. } = installer;
        let platform = plan.locked.platform;
        let base = self.lock.base.as_ref().map(|base| Base::pull(*fetcher, base, platform)).transpose()?;
        let system = base.is_none().then(|| self.lock.system(platform));
        let mut toolchain = contained::toolchain(installer, system)?;
        toolchain.leave_out(&self.settings.exclude, plan)?;
        let system = system.map(|system| Tree::system(*fetcher, system)).transpose()?;
        toolchain.add_own(SBOM, Content::text(self.sbom(&[installer])))?;

        let mut layers = BTreeMap::new();
        let roles: BTreeMap<_, _> = plan
            .locked
            .archives
            .iter()
            .map(|archive| (&*archive.name, Role::of(archive, plan.request)))
            .collect();
        for (path, origin, content) in toolchain.with_replaced() {
            let role = roles.get(origin).unwrap_or(&Role::Setup);
            let layer = layers.entry(role).or_insert_with(|| Layer::new(role.name(), ROOT));
            layer.add(format!("{}/{path}", &ROOT[1..]), content);
        }
        let layers = system.iter().map(system_layer).chain(layers.into_values()).collect_vec();
        let packed = self.packing.pack(fetcher.store, &layers)?;

        let (inherited, mut blobs) = base.map_or((None, Vec::new()), |base| (Some(base.config), base.layers));
        let config = config::config(inherited, plan, self.settings, &packed, &self.created())?;
        blobs.extend(packed.into_iter().map(|layer| layer.blob));
        let mut image =
            Artifact::new(None, Blob::json("the configuration", descriptor::CONFIG, &config), blobs);
        image.root.descriptor.platform = Some(platform.into());
        Ok(image)
    }

    /// The bill of materials of one toolchain's images.
    pub fn sbom(&self, platforms: &[&Installer]) -> String {
        let locked = || platforms.iter().map(|installer| installer.plan.locked);
        let systems =
            locked().filter(|_| self.lock.base.is_none()).map(|locked| self.lock.system(locked.platform));
        let own = platforms.iter().flat_map(|installer| installer.plan.recipes()).map(|(archive, _)| archive);
        let own = own.filter(|archive| !self.settings.exclude.contains(&archive.name.to_string()));
        let archives = own.chain(systems.flat_map(|system| &system.archives));
        let name = &platforms[0].plan.locked.name;
        sbom::document(name, &archives.collect(), self.lock.base.as_ref(), &self.created())
    }

    fn created(&self) -> String {
        (jiff::Timestamp::UNIX_EPOCH + Duration::from_secs(self.packing.time)).to_string()
    }
}

fn system_layer<'a>(system: &'a Tree) -> Layer<'a> {
    let mut layer = Layer::new("base", SYSTEM_ROOT);
    system.with_replaced().for_each(|(path, _, content)| layer.add(path.to_string(), content));
    FOLDERS.iter().for_each(|(path, mode, owner)| layer.add_folder(&path[1..], *mode, *owner));
    layer
}
