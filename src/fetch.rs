//! Brings locked archives into the store: download, hash, decompress and write in one pass.

use std::cmp::Reverse;
use std::io;
use std::path::{Path, PathBuf};

use fs_err as fs;
use itertools::Itertools;

use crate::archive;
use crate::digest::Digest;
use crate::error::{Error, Result};
use crate::lock::{Archive, Locked};
use crate::manifest::Request;
use crate::net::{Download, Expected, Network};
use crate::parallel;
use crate::recipe::Recipe;
use crate::store::{Shelf, Store};

/// Enough to hide a network's latency even on one core.
const LEAST_THREADS: usize = 3;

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
    /// Unpacks whatever the store lacks of a toolchain.
    pub fn unpack_all<'a>(self, request: &Request, locked: &'a Locked) -> Result<Vec<Unpacked<'a>>> {
        largest_first(&locked.archives, |archive| {
            let recipe = Recipe::of(archive, request, locked);
            let key = Digest::of(&(archive.sha256, &recipe.keep)).short();
            let fill = |dir: &Path| self.unpack(archive, &recipe, dir);
            Ok(Unpacked { archive, dir: self.store.ensure(Shelf::Unpacked, &key, &archive.name, fill)? })
        })
    }

    /// Writes archives below `dir`, laid out as `CUCLANG_MIRROR` expects.
    pub fn mirror<'a>(self, archives: impl IntoIterator<Item = &'a Archive>, dir: &Path) -> Result<()> {
        largest_first(archives, |archive| {
            let target = dir.join(address(archive));
            let (spool, _claim) = self.store.download(archive.sha256, &archive.name)?;
            let was_stored = spool.exists();
            if is_intact(&target, archive) {
                return Ok(());
            }
            self.stream(archive, &spool, |_| ())?;
            let parent = target.parent().expect("an address has folders");
            fs::create_dir_all(parent)?;
            let copy = tempfile::NamedTempFile::new_in(parent)?;
            fs::copy(&spool, &copy)?;
            copy.persist(target).map_err(io::Error::from)?;
            if !was_stored {
                fs::remove_file(spool)?;
            }
            Ok(())
        })?;
        Ok(())
    }

    fn unpack(self, archive: &Archive, recipe: &Recipe, dir: &Path) -> Result<()> {
        let (spool, _claim) = self.store.download(archive.sha256, &archive.name)?;
        let streamed = self.stream(archive, &spool, |download| {
            empty(dir)?;
            archive::unpack(&archive.file, download, &recipe.keep, dir)
        })?;
        match streamed {
            Err(_) if archive.file.ends_with(".conda") => {
                empty(dir)?;
                archive::unpack_seeking(fs::File::open(&spool)?, &recipe.keep, dir)?;
            }
            other => other?,
        }
        if !recipe.retain_archive {
            fs::remove_file(spool)?;
        }
        Ok(())
    }

    /// Shows an archive's bytes to `consume`, and returns its result only if they were the locked ones.
    fn stream<T>(self, archive: &Archive, spool: &Path, consume: impl Fn(&mut Download) -> T) -> Result<T> {
        let expected = Expected {
            name: &format!("{} {}", archive.name, archive.version),
            url: self.network.url(&address(archive)),
            size: archive.size,
            sha256: archive.sha256,
        };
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

/// The largest archive takes longest, so it must not start last.
fn largest_first<'a, R: Send + Sync>(
    archives: impl IntoIterator<Item = &'a Archive>,
    work: impl Fn(&'a Archive) -> Result<R> + Sync,
) -> Result<Vec<R>> {
    let archives = archives.into_iter().sorted_by_key(|archive| Reverse(archive.size)).collect_vec();
    parallel::try_map(&archives, parallel::cores().max(LEAST_THREADS), |archive| {
        work(archive).map_err(|error: Error| {
            error.context(format!("could not fetch {} {}", archive.name, archive.version))
        })
    })
}

fn address(archive: &Archive) -> String {
    format!("{}/{}", archive.source.name(), archive.file)
}

fn is_intact(path: &Path, archive: &Archive) -> bool {
    Digest::of_file(path).is_ok_and(|digest| digest == archive.sha256)
}

fn empty(dir: &Path) -> io::Result<()> {
    fs::read_dir(dir)?.try_for_each(|entry| fs::remove_file(entry?.path()))
}
