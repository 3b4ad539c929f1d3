//! Brings locked archives into the store: download, hash, decompress and write in one pass.

pub mod mirror;
pub mod recipe;
pub mod role;

use std::path::{Path, PathBuf};
use std::{io, iter};

use fs_err as fs;
use indicatif::ProgressBar;

use crate::base::digest::Digest;
use crate::base::error::{Error, Result};
use crate::base::files;
use crate::base::inventory::Inventory;
use crate::base::parallel;
use crate::base::report;
use crate::fetch::recipe::Recipe;
use crate::net::source::Source;
use crate::net::{Download, Expected, Network};
use crate::spec::lock::Archive;
use crate::store::archive::Extractor;
use crate::store::folder::Pin;
use crate::store::{FixedUmask, Shelf, Store};

/// Enough to hide a network's latency even on one core.
const LEAST_THREADS: usize = 3;
/// It must change whenever the same files of an archive come to be stored in another way.
const STORED_FORM: u32 = 2;
const BAD_COPY_HINT: &str = "a mirror or proxy may be serving a bad copy; if the lock was edited, restore it or run `cuclang lock --update`";
const BAD_URL_HINT: &str =
    "check `url` and `sha256` in the manifest; a server that wants a log-in may also send a page of its own";

/// The verified files of one archive.
pub struct Unpacked<'a> {
    pub archive: &'a Archive,
    pub dir: PathBuf,
}

#[derive(Clone, Copy)]
pub struct Fetcher<'a> {
    pub store: &'a Store,
    pub network: &'a Network,
}

impl Fetcher<'_> {
    /// Unpacks whatever the store lacks.
    pub fn unpack_all<'a>(self, recipes: Vec<(&'a Archive, Recipe)>) -> Result<Vec<Unpacked<'a>>> {
        self.unpack_all_as(&recipes, key)
    }

    /// The same, with the entries named by `key`.
    pub fn unpack_all_as<'a>(
        self,
        recipes: &[(&'a Archive, Recipe)],
        key: impl Fn(&Archive, &Recipe) -> String,
    ) -> Result<Vec<Unpacked<'a>>> {
        self.unpack_all_by(recipes, key, |archive, recipe, dir, bar| {
            self.unpack(archive, recipe, dir, bar).map_err(|error| failure(archive, error))
        })
    }

    /// The same, with the files from elsewhere.
    pub fn unpack_all_by<'a>(
        self,
        recipes: &[(&'a Archive, Recipe)],
        key: impl Fn(&Archive, &Recipe) -> String,
        unpack: impl Fn(&Archive, &Recipe, &Path, &ProgressBar) -> Result<Inventory> + Sync,
    ) -> Result<Vec<Unpacked<'a>>> {
        let _umask = FixedUmask::set();
        let keyed: Vec<_> =
            recipes.iter().map(|(archive, recipe)| (*archive, recipe, key(archive, recipe))).collect();
        let missing = keyed.iter().filter(|(.., key)| !self.store.has(Shelf::Unpacked, key));
        let bar = report::progress("Fetching", "archive", missing.map(|(archive, ..)| archive.size));
        parallel::try_map_largest_first(
            &keyed,
            threads(),
            |(archive, ..)| archive.size,
            |(archive, recipe, key)| {
                let fill = |dir: &Path| unpack(archive, recipe, dir, &bar);
                let dir = self.store.ensure_listed(Shelf::Unpacked, key, &archive.name, fill)?;
                Ok(Unpacked { archive, dir })
            },
        )
    }

    /// Shows that an archive's address serves it now, whatever the store has. The install reuses the download.
    pub fn confirm(self, archive: &Archive, recipe: &Recipe) -> Result<()> {
        let (spool, _claim) = self.store.spool(&archive.key(), &archive.name)?;
        if spool.metadata().is_ok_and(|earlier| earlier.len() >= archive.size) {
            fs::remove_file(&spool)?;
        }
        let bar = report::progress("Checking", "archive", iter::once(archive.size));
        self.stream(archive, &spool, &bar, |_| ()).map_err(|error| failure(archive, error))?;
        if self.store.has(Shelf::Unpacked, &key(archive, recipe)) {
            fs::remove_file(spool)?;
        }
        Ok(())
    }

    /// Writes archives below `dir`, laid out as `CUCLANG_MIRROR` expects.
    pub fn copy_all(self, archives: &[&Archive], dir: &Path) -> Result<()> {
        let target = |archive: &Archive| dir.join(archive.source.name()).join(&archive.file);
        let missing = archives.iter().filter(|archive| !target(archive).exists());
        let bar = report::progress("Fetching", "archive", missing.map(|archive| archive.size));
        let copy = |archive: &&Archive| {
            self.copy(archive, &target(archive), &bar).map_err(|error| failure(archive, error))
        };
        parallel::try_map_largest_first(archives, threads(), |archive| archive.size, copy).map(drop)
    }

    fn copy(self, archive: &Archive, target: &Path, bar: &ProgressBar) -> Result<()> {
        let (spool, _claim) = self.store.spool(&archive.key(), &archive.name)?;
        let was_stored = spool.exists();
        if Digest::of_file(target).is_ok_and(|digest| digest == archive.sha256) {
            return Ok(());
        }
        self.stream(archive, &spool, bar, |_| ())?;
        fs::create_dir_all(target.with_file_name(""))?;
        // Only another file system needs a copy.
        if !was_stored && fs::rename(&spool, target).is_ok() {
            return Ok(());
        }
        files::replace_with(
            target,
            |file| Ok(io::copy(fs::File::open(&spool)?.file_mut(), file).map(drop)?),
        )?;
        if !was_stored {
            fs::remove_file(spool)?;
        }
        Ok(())
    }

    fn unpack(self, archive: &Archive, recipe: &Recipe, dir: &Path, bar: &ProgressBar) -> Result<Inventory> {
        let extractor = || {
            fs::read_dir(dir)?.try_for_each(|entry| fs::remove_file(entry?.path()))?;
            Extractor::new(&recipe.keep, archive.size, dir)
        };
        if let Some(folder) = &recipe.folder {
            return folder
                .survey(&recipe.keep)?
                .copy(extractor()?, Pin { sha256: archive.sha256, size: archive.size })
                .inspect(|_| bar.inc(archive.size));
        }
        let (spool, _claim) = self.store.spool(&archive.key(), &archive.name)?;
        let streamed = self.stream(archive, &spool, bar, |download| match archive.source.is_conda() {
            true => extractor()?.unpack_package(&archive.file, download),
            false => extractor()?.unpack_vendors(&archive.file, download),
        })?;
        let inventory = match streamed {
            Err(_) if archive.file.ends_with(".conda") => {
                extractor()?.unpack_seeking(fs::File::open(&spool)?)?
            }
            other => other?,
        };
        if !recipe.retain_archive {
            fs::remove_file(spool)?;
        }
        Ok(inventory)
    }

    /// Shows an archive's bytes to `consume`, and returns its result only if they were the locked ones.
    fn stream<T>(
        self,
        archive: &Archive,
        spool: &Path,
        bar: &ProgressBar,
        consume: impl Fn(&mut Download) -> T,
    ) -> Result<T> {
        let Archive { source, file, size, sha256, .. } = archive;
        let addresses = &self.network.addresses;
        let url = self.network.local_archive(*sha256).or_else(|| addresses.mirrored(source, file));
        let url = url.or(archive.url.clone().filter(|_| *source == Source::Url));
        let url = url.map_or_else(|| addresses.url(source, file), Ok)?;
        let mismatch_hint = if *source == Source::Url { BAD_URL_HINT } else { BAD_COPY_HINT };
        let expected = Expected { bar, url, size: *size, sha256: *sha256, mismatch_hint };
        loop {
            let mut download = Download::open(self.network, &expected, spool)?;
            let consumed = consume(&mut download);
            match download.verify() {
                Err(_) if download.deserves_restart() => {}
                verified => return verified.map(|()| consumed),
            }
        }
    }
}

/// Names the store entry that holds these files of an archive.
pub fn key(archive: &Archive, recipe: &Recipe) -> String {
    Digest::of(&(STORED_FORM, archive.key(), &recipe.keep)).short()
}

fn threads() -> usize {
    parallel::cores().max(LEAST_THREADS)
}

fn failure(archive: &Archive, error: Error) -> Error {
    error.context(format!("could not fetch {}", archive.label()))
}
