//! Writes an artifact as an OCI layout: a folder, or a tar archive of one.

use std::io::{self, BufWriter, Read, Write};
use std::os::unix::fs::MetadataExt;
use std::path::Path;

use fs_err as fs;
use itertools::Itertools;
use serde_json::{Map, Value, json};

use super::layer::tar_header;
use super::{Artifact, Bytes, json};
use crate::base::digest::Digest;
use crate::base::error::{Error, Result};
use crate::base::files;
use crate::base::platform::Platform;
use crate::oci::descriptor::{self, Descriptor, Index, Manifest, Reference, parse, read_document};
use crate::store::Claim;

pub const INDEX_FILE: &str = "index.json";
const MARKER: (&str, &str) = ("oci-layout", r#"{"imageLayoutVersion":"1.0.0"}"#);
const TAG: &str = "org.opencontainers.image.ref.name";
const FULL_NAME: &str = "io.containerd.image.name";

pub fn blob_path(blob: &Descriptor) -> String {
    format!("blobs/sha256/{}", blob.digest.0)
}

impl Artifact {
    /// Adds to the folder, where it takes the place of an image with the same tag.
    pub fn write_folder(&self, dir: &Path, name: &Reference) -> Result<()> {
        fs::create_dir_all(dir)?;
        let _claim = Claim::on(fs::File::open(dir)?, &dir.to_string_lossy())?;
        if !dir.join(MARKER.0).exists() && fs::read_dir(dir)?.next().is_some() {
            return Err(Error::bad_request(format!("{} is neither empty nor an OCI layout", dir.display()))
                .hint("give --output another folder, or a file whose name ends in .tar"));
        }
        fs::write(dir.join(MARKER.0), MARKER.1)?;
        fs::create_dir_all(dir.join("blobs/sha256"))?;
        for blob in self.all() {
            let (path, mut bytes) = (dir.join(blob_path(&blob.descriptor)), blob.open()?);
            // The store's copy is read-only, and so safe to share.
            let is_linked = matches!(&blob.bytes, Bytes::File(stored) if link(stored, &path));
            if !is_linked && !Digest::of_file(&path).is_ok_and(|digest| digest == blob.descriptor.digest.0) {
                files::replace_with(&path, |file| Ok(io::copy(&mut bytes, file).map(drop)?))?;
            }
        }
        // As plain JSON, which keeps what other tools have written there.
        let mut index: Map<String, Value> = match fs::read(dir.join(INDEX_FILE)) {
            Err(error) if error.kind() == io::ErrorKind::NotFound => parse(&json(&Index::of(Vec::new())))?,
            bytes => parse(&bytes?)?,
        };
        let entry = json!(self.entry(name));
        let listed = index.get("manifests").and_then(Value::as_array).into_iter().flatten();
        let others = listed.filter(|other| other["annotations"][TAG] != entry["annotations"][TAG]);
        index.insert("manifests".into(), others.chain([&entry]).cloned().collect());
        let index = json(&index);
        files::replace_with(&dir.join(INDEX_FILE), |file| Ok(file.write_all(&index)?))
    }

    pub fn write_archive(&self, path: &Path, name: &Reference) -> Result<()> {
        files::replace_with(path, |file| {
            let mut tar = tar::Builder::new(BufWriter::with_capacity(512 << 10, file));
            let mut append = |path: &str, size: u64, bytes: &mut dyn Read| {
                tar.append_data(&mut tar_header(tar::EntryType::Regular, 0o644, size, 0), path, bytes)
            };
            let index = json(&Index::of(vec![self.entry(name)]));
            let documents = [(MARKER.0, MARKER.1.into()), (INDEX_FILE, index)];
            for (path, bytes) in documents.into_iter().chain(self.docker_manifest(name)?) {
                append(path, bytes.len() as u64, &mut &bytes[..])?;
            }
            for blob in self.all() {
                append(&blob_path(&blob.descriptor), blob.descriptor.size, &mut blob.open()?)?;
            }
            Ok(tar.into_inner()?.flush()?)
        })
    }

    fn entry(&self, name: &Reference) -> Descriptor {
        let annotations = [(TAG, name.tag().unwrap_or("latest").to_owned()), (FULL_NAME, name.whole())];
        let annotations = annotations.map(|(key, value)| (key.to_owned(), value)).into();
        Descriptor { annotations, ..self.root.descriptor.clone() }
    }

    /// What `docker load` reads with its classic store. It has no form for an index, and gets this machine's image.
    fn docker_manifest(&self, name: &Reference) -> Result<Option<(&'static str, Vec<u8>)>> {
        let manifests = self.all().filter(|blob| blob.descriptor.platform.is_some());
        let chosen = manifests.min_by_key(|blob| blob.descriptor.platform != Some(Platform::HOST.into()));
        let Manifest { config, layers, .. } = parse(&read_document(chosen.unwrap_or(&self.root).open()?)?)?;
        let layers = layers.iter().map(blob_path).collect_vec();
        let images = json!([{"Config": blob_path(&config), "RepoTags": [name.whole()], "Layers": layers}]);
        Ok((config.media_type == descriptor::CONFIG).then(|| ("manifest.json", json(&images))))
    }
}

/// Whether `path` is now another name of `stored`.
fn link(stored: &Path, path: &Path) -> bool {
    let identity = |file: &Path| file.metadata().map(|file| (file.dev(), file.ino())).ok();
    fs::hard_link(stored, path).is_ok() || identity(stored) == identity(path)
}

#[cfg(test)]
mod tests {
    use super::super::Blob;
    use super::*;

    #[test]
    fn dockers_classic_store_gets_this_machines_image_of_an_index() {
        let config = |platform: Platform| Blob::json("", descriptor::CONFIG, &platform);
        let image = |platform: Platform| {
            let mut image = Artifact::new(None, config(platform), Vec::new());
            image.root.descriptor.platform = Some(platform.into());
            image
        };
        let index = Artifact::index(vec![image(Platform::LinuxAarch64), image(Platform::Linux64)]);
        let (_, listed) = index.docker_manifest(&"a:1".parse().unwrap()).unwrap().unwrap();
        assert_eq!(
            parse::<Value>(&listed).unwrap()[0]["Config"],
            blob_path(&config(Platform::HOST).descriptor)
        );
    }
}
