//! The documents of the OCI image format, as far as cuclang reads and writes them.

use std::collections::BTreeMap;
use std::io::{self, Read};

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use crate::base::digest::{Digest, Hashing, OciDigest};
use crate::base::error::{Error, Result};
use crate::base::platform::Platform;

pub use oci_client::Reference;

pub const INDEX: &str = "application/vnd.oci.image.index.v1+json";
pub const MANIFEST: &str = "application/vnd.oci.image.manifest.v1+json";
pub const DOCKER_INDEX: &str = "application/vnd.docker.distribution.manifest.list.v2+json";
pub const DOCKER_MANIFEST: &str = "application/vnd.docker.distribution.manifest.v2+json";
pub const MANIFEST_TYPES: [&str; 4] = [INDEX, MANIFEST, DOCKER_INDEX, DOCKER_MANIFEST];
pub const CONFIG: &str = "application/vnd.oci.image.config.v1+json";
pub const LAYER: &str = "application/vnd.oci.image.layer.v1.tar";
/// The most that registries must accept in a manifest.
pub const LONGEST_DOCUMENT: u64 = 4 << 20;

#[derive(Clone, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Descriptor {
    pub media_type: String,
    pub digest: OciDigest,
    pub size: u64,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub platform: Option<Machine>,
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub annotations: BTreeMap<String, String>,
}

#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct Machine {
    pub architecture: String,
    pub os: String,
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Manifest {
    pub schema_version: u32,
    #[serde(default)]
    pub media_type: String,
    pub config: Descriptor,
    pub layers: Vec<Descriptor>,
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub annotations: BTreeMap<String, String>,
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Index {
    pub schema_version: u32,
    #[serde(default)]
    pub media_type: String,
    pub manifests: Vec<Descriptor>,
}

/// Where blobs can be read: a registry, or an archive.
pub trait Blobs: Sync {
    /// The bytes, not yet verified.
    fn open(&self, blob: &Descriptor) -> Result<Box<dyn Read + '_>>;

    /// Shows a blob to `consume`, and returns its result only if the bytes were the right ones.
    fn verified<T>(&self, blob: &Descriptor, consume: impl FnOnce(&mut dyn Read) -> Result<T>) -> Result<T>
    where
        Self: Sized,
    {
        let mut bytes = Hashing::new(self.open(blob)?.take(blob.size));
        let consumed = consume(&mut bytes);
        if bytes.drain()?.0 != blob.digest.0 {
            return Err(Error::new(format!("the blob {} does not have that digest", blob.digest))
                .hint("it was damaged on the way or in storage; fetch or make it again"));
        }
        consumed
    }

    /// The manifest that `root` is, or the one that it lists for `platform`, if any.
    fn manifest(&self, root: Descriptor, platform: Platform) -> Result<Option<Manifest>>
    where
        Self: Sized,
    {
        let chosen = if root.is_index() {
            let Index { manifests, .. } = self.document(&root)?;
            manifests.into_iter().find(|manifest| manifest.platform == Some(platform.into()))
        } else {
            Some(root)
        };
        chosen.map(|manifest| self.document(&manifest)).transpose()
    }

    fn document<T: DeserializeOwned>(&self, blob: &Descriptor) -> Result<T>
    where
        Self: Sized,
    {
        self.verified(blob, |bytes| parse(&read_document(bytes)?))
    }
}

impl Descriptor {
    pub fn new(media_type: &str, digest: Digest, size: u64) -> Self {
        let media_type = media_type.to_owned();
        Self { media_type, digest: OciDigest(digest), size, platform: None, annotations: BTreeMap::new() }
    }

    pub fn is_manifest(&self) -> bool {
        MANIFEST_TYPES.contains(&&*self.media_type)
    }

    pub fn is_index(&self) -> bool {
        [INDEX, DOCKER_INDEX].contains(&&*self.media_type)
    }
}

impl Index {
    pub fn of(manifests: Vec<Descriptor>) -> Self {
        Self { schema_version: 2, media_type: INDEX.into(), manifests }
    }
}

impl From<Platform> for Machine {
    fn from(platform: Platform) -> Self {
        let architecture = match platform {
            Platform::Linux64 => "amd64",
            Platform::LinuxAarch64 => "arm64",
        };
        Self { architecture: architecture.into(), os: "linux".into() }
    }
}

/// The text is not repeated in the error, since it may hold a password.
pub fn reference(text: &str) -> Result<Reference> {
    text.parse().map_err(|error| {
        Error::bad_request("this is not the name of an image").because(error).hint(
            "write it like registry.example/team/image:tag, in lower case and with no scheme or password",
        )
    })
}

pub fn read_document(bytes: impl Read) -> Result<Vec<u8>> {
    let mut document = Vec::new();
    if bytes.take(LONGEST_DOCUMENT + 1).read_to_end(&mut document)? as u64 > LONGEST_DOCUMENT {
        return Err(Error::new(format!("a document is longer than {LONGEST_DOCUMENT} bytes")));
    }
    Ok(document)
}

pub fn parse<T: DeserializeOwned>(document: &[u8]) -> Result<T> {
    Ok(serde_json::from_slice(document).map_err(io::Error::from)?)
}
