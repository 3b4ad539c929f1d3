//! A toolchain as a Nix binary cache. Its path is content-addressed, so it needs no signature.

use std::io::{self, BufWriter, Write};
use std::path::Path;

use fs_err as fs;
use nix_archive::nar::{CaseHack, encode_path};
use nix_derivation::store_path::build_ca_path;
use nix_derivation::{CAHash, NixHash, nixbase32};
use nix_narinfo::NarInfo;

use crate::base::digest::{Digest, Hashing};
use crate::base::error::{Error, Result};
use crate::base::files;
use crate::output::artifact::{Compression, Compressor};
use crate::spec::lock::System;
use crate::store::Shelf;
use crate::toolchain::Installer;

const CACHE_INFO: (&str, &str) = ("nix-cache-info", "StoreDir: /nix/store\nWantMassQuery: 1\n");

/// Returns the toolchain's path in the Nix store.
pub fn write_cache(installer: &Installer, system: &System, cache: &Path) -> Result<String> {
    installer.plan.check_carries_its_sysroot("a Nix cache")?;
    let variant = format!("nix-{}", Digest::of(system).short());
    let root = installer.variant(&variant, Path::new(""), || {
        let mut tree = installer.probed_tree()?;
        tree.add_loader(installer.fetcher, system)?;
        if let Some((path, origin, _)) = tree.with_replaced().find(|(.., content)| content.placeholder().is_some()) {
            return Err(Error::bad_request(format!("{path} of {origin} must name the folder that it is installed in"))
                .because("a content-addressed path is not known until its contents are")
                .hint("take that package out of the manifest, or build with `cuclang generate nix` and use `nix copy`"));
        }
        Ok(tree)
    })?;

    installer.fetcher.store.check(Shelf::Toolchains, &root)?;

    let url = format!("nar/{}.nar.zst", installer.plan.describe().key + "-" + &variant);
    let mut nar = None;
    files::replace_with(&cache.join(&url), |file| {
        nar = Some(write_nar(&root, file)?);
        Ok(())
    })?;
    let (digest, size) = nar.expect("it was written");

    let (hash, name) = (NixHash::Sha256(digest.0), format!("cuclang-{}", installer.plan.locked.name));
    let address = CAHash::Nar(hash.clone());
    let path = build_ca_path(&name, &address, [], false).map_err(|error| Error::foreign(&error))?;
    let info = NarInfo::builder(path.clone(), &url, hash, size)
        .compression(nix_narinfo::Compression::Zstd)
        .file_size(Some(fs::metadata(cache.join(&url))?.len()))
        .content_address(Some(address))
        .build()
        .map_err(|error| Error::foreign(&error))?;
    if !cache.join(CACHE_INFO.0).exists() {
        files::replace(&cache.join(CACHE_INFO.0), CACHE_INFO.1.as_bytes())?;
    }
    files::replace(&cache.join(nixbase32::encode(path.digest()) + ".narinfo"), &info.to_canonical_bytes())?;
    Ok(path.to_absolute_path())
}

/// Returns the digest and size of the archive before compression.
fn write_nar(root: &Path, file: impl Write) -> Result<(Digest, u64)> {
    let mut nar = BufWriter::new(Hashing::new(Compressor::new(Compression::Zstd, file)));
    encode_path(&mut nar, root, CaseHack::Disabled).map_err(|error| Error::foreign(&error))?;
    let (digest, size, compressor) = nar.into_inner().map_err(io::IntoInnerError::into_error)?.conclude();
    compressor.finish()?;
    Ok((digest, size))
}
