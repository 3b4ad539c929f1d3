//! Static mirrors: the locked archives, and the lock entries that they serve.
//!
//! Such a mirror has no index. Its record answers in an index's place, so a manifest gets the same
//! lock behind the mirror as it had where the mirror was written.

use std::collections::HashMap;
use std::path::Path;

use fs_err as fs;
use itertools::Itertools;

use crate::base::error::Result;
use crate::fetch::Fetcher;
use crate::net::Network;
use crate::net::source::Source;
use crate::spec::lock::{Archive, Lock};
use crate::store::Claim;

/// In conda-forge's folder, which every toolchain needs, so that it is found under any mirror of that.
const RECORD: &str = "cuclang.lock";

/// Adds to what the folder already holds. Returns the size of the lock's archives.
pub fn write(fetcher: Fetcher, lock: Lock, dir: &Path) -> Result<u64> {
    let archives = lock.archives().into_iter().filter(|archive| archive.is_download()).collect_vec();
    fetcher.copy_all(&archives, dir)?;
    let size = archives.iter().map(|archive| archive.size).sum();

    let path = dir.join(Source::CondaForge.name()).join(RECORD);
    let _claim = Claim::on(fs::File::open(dir)?, &dir.to_string_lossy())?;
    let earlier = Lock::read(&path).map_err(|error| error.hint("delete it, and write the mirror again"))?;
    merged(lock, earlier).write(&path).map(|()| size)
}

/// Where the two disagree, the newer wins.
fn merged(newer: Lock, older: Lock) -> Lock {
    let mut by_id = HashMap::new();
    let mut may_record = |archives: &[Archive]| {
        archives.iter().all(|archive| {
            // A signed address is a secret.
            archive.url.as_ref().is_none_or(|url| url.query().is_none())
                && by_id.entry(archive.id()).or_insert_with(|| archive.clone()) == archive
        })
    };
    let toolchains = newer.toolchains.into_iter().chain(older.toolchains);
    let toolchains = toolchains.unique_by(|locked| (locked.request.clone(), locked.platform.name()));
    let systems = newer.systems.into_iter().chain(older.systems);
    let systems = systems.unique_by(|system| (system.glibc.clone(), system.platform.name()));
    Lock {
        toolchains: toolchains.filter(|locked| may_record(&locked.archives)).collect(),
        systems: systems.filter(|system| may_record(&system.archives)).collect(),
        base: None,
    }
}

/// The record of the user's mirror, if it has one.
pub fn record(network: &Network) -> Option<Lock> {
    let bytes = network.document(&network.addresses.mirrored(&Source::CondaForge, RECORD)?).ok()??;
    Lock::parse(RECORD.as_ref(), str::from_utf8(&bytes).ok()?).ok()
}
