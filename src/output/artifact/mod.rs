//! OCI artifacts, of which images and bundles are two kinds, and the places that they go.

mod archive;
mod compress;
mod layer;
mod layout;

use std::io::{Cursor, Read};
use std::path::PathBuf;

use fs_err as fs;
use itertools::Itertools;
use serde::Serialize;

use crate::base::digest::Digest;
use crate::base::error::{Error, Result};
use crate::base::parallel;
use crate::oci::descriptor::{self, Descriptor, Index, Manifest};
use crate::oci::registry::Repository;

pub use archive::Archive;
pub use compress::{Compression, Compressor};
pub use layer::{Layer, Packed, Packing};

const UPLOADS_AT_ONCE: usize = 4;

pub struct Blob {
    /// What messages call it.
    pub name: String,
    pub descriptor: Descriptor,
    pub bytes: Bytes,
}

pub enum Bytes {
    File(PathBuf),
    Memory(Vec<u8>),
}

/// A manifest or an index, with all that it refers to.
pub struct Artifact {
    /// Each comes after those that it refers to.
    blobs: Vec<Blob>,
    pub root: Blob,
}

impl Artifact {
    pub fn new(annotation: Option<(&str, &str)>, config: Blob, mut layers: Vec<Blob>) -> Self {
        let manifest = Manifest {
            schema_version: 2,
            media_type: descriptor::MANIFEST.into(),
            annotations: annotation.into_iter().map(|(name, value)| (name.into(), value.into())).collect(),
            config: config.descriptor.clone(),
            layers: layers.iter().map(|layer| layer.descriptor.clone()).collect(),
        };
        layers.push(config);
        Self { blobs: layers, root: Blob::json("the manifest", descriptor::MANIFEST, &manifest) }
    }

    /// One index of several, or the only one as it is.
    pub fn index(mut artifacts: Vec<Self>) -> Self {
        if artifacts.len() == 1 {
            return artifacts.remove(0);
        }
        let index = Index::of(artifacts.iter().map(|artifact| artifact.root.descriptor.clone()).collect());
        let blobs = artifacts.into_iter().flat_map(|Self { blobs, root }| blobs.into_iter().chain([root]));
        Self { blobs: blobs.collect(), root: Blob::json("the index", descriptor::INDEX, &index) }
    }

    /// The tag moves last, so a push that is cut off leaves it where it was.
    pub fn push(&self, repository: &Repository) -> Result<()> {
        let (manifests, blobs): (Vec<_>, Vec<_>) = self.all().partition(|blob| blob.descriptor.is_manifest());
        parallel::try_map(&blobs, UPLOADS_AT_ONCE, |blob| {
            repository.push_blob(&blob.name, &blob.descriptor, || blob.open())
        })?;
        manifests.into_iter().try_for_each(|manifest| {
            let is_root = manifest.descriptor.digest == self.root.descriptor.digest;
            repository.push_manifest(
                &manifest.descriptor,
                &descriptor::read_document(manifest.open()?)?,
                is_root,
            )
        })
    }

    pub fn size(&self) -> u64 {
        self.all().map(|blob| blob.descriptor.size).sum()
    }

    fn all(&self) -> impl Iterator<Item = &Blob> {
        self.blobs.iter().chain([&self.root]).unique_by(|blob| blob.descriptor.digest.0)
    }
}

impl Blob {
    pub fn json(name: &str, media_type: &str, document: &impl Serialize) -> Self {
        let bytes = json(document);
        let descriptor = Descriptor::new(media_type, Digest::of_bytes(&bytes), bytes.len() as u64);
        Self { name: name.to_owned(), descriptor, bytes: Bytes::Memory(bytes) }
    }

    fn open(&self) -> Result<Box<dyn Read + Send>> {
        Ok(match &self.bytes {
            Bytes::Memory(bytes) => Box::new(Cursor::new(bytes.clone())),
            Bytes::File(path) if fs::metadata(path)?.len() == self.descriptor.size => {
                Box::new(fs::File::open(path)?)
            }
            Bytes::File(path) => return Err(Error::damaged_entry(path.parent().unwrap_or(path))),
        })
    }
}

fn json(document: &impl Serialize) -> Vec<u8> {
    serde_json::to_vec(document).expect("a document is plain data")
}
