//! Brings locked archives into the store: download, hash, decompress and write in one pass.

use std::cmp::Reverse;
use std::io;
use std::path::{Path, PathBuf};

use fs_err as fs;
use itertools::Itertools;

use crate::archive::{self, Keep};
use crate::digest::Digest;
use crate::error::{Error, Result};
use crate::lock::Archive;
use crate::net::{Download, Expected, Network};
use crate::parallel;
use crate::recipe::Recipe;
use crate::store::{FixedUmask, Shelf, Store};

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
    /// Unpacks whatever the store lacks.
    pub fn unpack_all<'a>(self, recipes: Vec<(&'a Archive, Recipe)>) -> Result<Vec<Unpacked<'a>>> {
        let _umask = FixedUmask::set();
        largest_first(recipes, |archive, recipe| {
            let fill = |dir: &Path| self.unpack(archive, recipe, dir);
            let dir = self.store.ensure(
                Shelf::Unpacked,
                &key(archive.sha256, &recipe.keep),
                &archive.name,
                fill,
            )?;
            Ok(Unpacked { archive, dir })
        })
    }

    /// Writes archives below `dir`, laid out as `CUCLANG_MIRROR` expects.
    pub fn mirror<'a>(self, archives: impl IntoIterator<Item = &'a Archive>, dir: &Path) -> Result<()> {
        largest_first(archives.into_iter().map(|archive| (archive, ())), |archive, ()| {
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
            url: self.network.archive_url(archive.sha256, &address(archive)),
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

/// Names the store entry that holds these files of an archive.
pub fn key(archive: Digest, keep: &Keep) -> String {
    Digest::of(&(archive, keep)).short()
}

pub fn threads() -> usize {
    parallel::cores().max(LEAST_THREADS)
}

/// The largest archive takes longest, so it must not start last.
fn largest_first<'a, T: Sync, R: Send + Sync>(
    jobs: impl IntoIterator<Item = (&'a Archive, T)>,
    work: impl Fn(&'a Archive, &T) -> Result<R> + Sync,
) -> Result<Vec<R>> {
    let jobs = jobs.into_iter().sorted_by_key(|(archive, _)| Reverse(archive.size)).collect_vec();
    parallel::try_map(&jobs, threads(), |(archive, detail)| {
        work(archive, detail).map_err(|error: Error| {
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
