//! Bundles: the files that a toolchain keeps of each archive, as an OCI artifact.
//!
//! Each archive is one layer, so layers unpack in parallel, by the code that unpacks archives.
//! cuclang's own set-up is left out and made at install time, so a bundle serves any cuclang that
//! keeps the same files.

use itertools::Itertools;
use serde::{Deserialize, Serialize};

use crate::base::digest::Digest;
use crate::base::error::{Error, Result};
use crate::fetch;
use crate::fetch::recipe::Recipe;
use crate::oci::descriptor::{Blobs, Descriptor, Manifest};
use crate::output::artifact::{Artifact, Blob, Compression, Layer, Packing};
use crate::spec::lock::Archive;
use crate::store::archive::{Contents, Extractor, Keep};
use crate::toolchain::Installer;
use crate::toolchain::tree::Content;

/// Some registries take only the media types on a list, so an annotation marks a bundle and gives its format.
const MARK: (&str, &str) = ("dev.cuclang.bundle", "2");
const CONFIG_TYPE: &str = "application/vnd.unknown.config.v1+json";
/// What marks format 1, which is otherwise the same.
const FIRST_CONFIG_TYPE: &str = "application/vnd.cuclang.bundle.config.v1+json";

/// What the layers hold, in their order.
#[derive(Serialize, Deserialize)]
struct Config {
    archives: Vec<Part>,
}

#[derive(PartialEq, Serialize, Deserialize)]
struct Part {
    file: String,
    sha256: Digest,
    keep: Keep,
}

pub fn pack(installer: &Installer) -> Result<Artifact> {
    let (Installer { fetcher, plan, .. }, unpacked) = (installer, installer.unpacked()?);
    let files_of = |package: &fetch::Unpacked| -> Result<Vec<_>> {
        let entries = Contents::read(&package.dir)?.entries.into_iter();
        Ok(entries.map(|entry| (entry.path, Content::of(&package.dir, entry.kind).verbatim())).collect())
    };
    let files: Vec<_> = unpacked.iter().map(files_of).try_collect()?;
    let layers = unpacked.iter().zip(&files).map(|(package, files)| {
        let mut layer = Layer::new(&*package.archive.name, "");
        files.iter().for_each(|(path, content)| layer.add(path.to_string(), content));
        layer
    });
    let packed =
        Packing { compression: Compression::Zstd, time: 0 }.pack(fetcher.store, &layers.collect_vec())?;
    let part = |fetch::Unpacked { archive, .. }: &fetch::Unpacked| Part {
        file: archive.file.to_string(),
        sha256: archive.sha256,
        keep: Recipe::of(archive, plan.request, plan.locked).keep,
    };
    let config = Blob::json(
        "the configuration",
        CONFIG_TYPE,
        &Config { archives: unpacked.iter().map(part).collect() },
    );
    let mut bundle = Artifact::new(Some(MARK), config, packed.into_iter().map(|layer| layer.blob).collect());
    bundle.root.descriptor.platform = Some(plan.locked.platform.into());
    Ok(bundle)
}

/// Puts all that the toolchain needs into the store, unless the bundle lacks some of it.
pub fn unpack(source: &impl Blobs, root: Descriptor, installer: &Installer) -> Result<()> {
    let Installer { fetcher, plan, .. } = installer;
    let platform = plan.locked.platform;
    let Manifest { config, layers, annotations, .. } = source
        .manifest(root, platform)?
        .ok_or_else(|| Error::new(format!("it has nothing for {platform}")))?;
    if annotations.get(MARK.0).is_none_or(|format| format != MARK.1) && config.media_type != FIRST_CONFIG_TYPE
    {
        return Err(Error::new(format!(
            "it is not a bundle that this cuclang reads, but {:?}",
            config.media_type
        )));
    }
    let Config { archives } = source.document(&config)?;
    let layer_for = |archive: &Archive, recipe: &Recipe| {
        let mut parts = archives.iter().zip(&layers);
        let found = parts.find(|(part, _)| part.sha256 == archive.sha256 && part.keep == recipe.keep);
        found.map(|(_, layer)| layer).ok_or_else(|| {
            Error::new(format!("it does not match the lock, which asks for other files of {}", archive.file))
                .hint("make it again with `cuclang bundle`, from this manifest and lock")
        })
    };
    let recipes = plan.recipes();
    recipes.iter().try_for_each(|(archive, recipe)| layer_for(archive, recipe).map(drop))?;
    let key = |archive: &Archive, recipe: &Recipe| {
        installer.verified_key(archive, recipe).unwrap_or_else(|own| own)
    };
    fetcher.unpack_all_by(&recipes, key, |archive, recipe, dir, bar| {
        let (layer, keep) = (layer_for(archive, recipe)?, Keep::everything(recipe.keep.relocate));
        // The lock's size bounds a layer that claims to be larger than it is.
        let extractor = Extractor::new(&keep, layer.size.min(archive.size), dir)?;
        source.verified(layer, |bytes| extractor.unpack_layer(bytes)).inspect(|_| bar.inc(archive.size))
    })?;
    Ok(())
}
