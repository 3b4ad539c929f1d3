//! The image that another is built on, pulled once into the store.

use std::io::{self, Read};
use std::path::{Path, PathBuf};

use fs_err as fs;
use fs_err::os::unix::fs::OpenOptionsExt;
use itertools::Itertools;
use serde_json::Value;

use crate::base::error::{Error, Result};
use crate::base::parallel;
use crate::base::platform::Platform;
use crate::base::report;
use crate::fetch::Fetcher;
use crate::oci::descriptor::{self, Blobs, Descriptor, Machine, Manifest, reference};
use crate::oci::registry::{Access, Repository};
use crate::output::artifact::{Blob, Bytes};
use crate::spec::lock;
use crate::store::{Shelf, Store};

const DOCKER_LAYER: &str = "application/vnd.docker.image.rootfs.diff.tar.gzip";
const PULLS_AT_ONCE: usize = 4;

pub struct Base {
    pub config: Value,
    pub layers: Vec<Blob>,
}

struct Cached<'a> {
    store: &'a Store,
    repository: Repository<'a>,
    /// The store keeps a blob while some lock pins this base.
    base_key: String,
}

impl Base {
    pub fn pull(fetcher: Fetcher, locked: &lock::Base, platform: Platform) -> Result<Self> {
        let reference = reference(&locked.image)?;
        let repository = Repository::new(fetcher.network, &reference, Access::Pull);
        let root = Descriptor::new(&locked.media_type, locked.digest.0, locked.size);
        Cached { store: fetcher.store, repository, base_key: locked.key() }
            .base(root, platform)
            .map_err(|error| error.context(format!("could not pull the base image {}", locked.image)))
    }
}

impl Cached<'_> {
    fn base(&self, root: Descriptor, platform: Platform) -> Result<Base> {
        let machine = Machine::from(platform);
        let unsuited = || {
            Error::bad_request(format!("it has no image for {platform}"))
                .hint("change image.base or host.platforms")
        };
        let Manifest { config, layers, .. } = self.manifest(root, platform)?.ok_or_else(unsuited)?;
        let config: Value = self.document(&config)?;
        if config["architecture"] != machine.architecture || config["os"] != machine.os {
            return Err(unsuited());
        }
        let layers = parallel::try_map(&layers.iter().collect_vec(), PULLS_AT_ONCE, |layer| {
            let media_type = match &*layer.media_type {
                DOCKER_LAYER => format!("{}+gzip", descriptor::LAYER),
                other => other.to_owned(),
            };
            let descriptor = Descriptor::new(&media_type, layer.digest.0, layer.size);
            Ok(Blob { name: "a layer of the base".into(), descriptor, bytes: Bytes::File(self.file(layer)?) })
        })?;
        Ok(Base { config, layers })
    }

    fn file(&self, blob: &Descriptor) -> Result<PathBuf> {
        let pull = |dir: &Path| {
            report::status(
                "Pulling",
                format_args!("{} ({})", blob.digest.0.short(), indicatif::DecimalBytes(blob.size)),
            );
            let mut file =
                fs::OpenOptions::new().write(true).create_new(true).mode(0o444).open(dir.join("blob"))?;
            self.repository.verified(blob, |bytes| Ok(io::copy(bytes, &mut file).map(drop)?))
        };
        let key = format!("{}-{}", self.base_key, blob.digest.0);
        Ok(self.store.ensure(Shelf::Pulled, &key, "the base image", pull)?.join("blob"))
    }
}

impl Blobs for Cached<'_> {
    fn open(&self, blob: &Descriptor) -> Result<Box<dyn Read + '_>> {
        Ok(Box::new(fs::File::open(self.file(blob)?)?))
    }
}
