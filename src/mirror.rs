//! Static mirrors: the locked archives, and the lock entries that they serve.
//!
//! Such a mirror has no index. Its record answers in an index's place, so a manifest gets the same
//! lock behind the mirror as it had where the mirror was written.

use std::path::Path;

use fs_err as fs;
use itertools::Itertools;

use crate::error::Result;
use crate::fetch::Fetcher;
use crate::lock::Lock;
use crate::net::Network;
use crate::source::Source;
use crate::store::Claim;

/// In conda-forge's folder, which every toolchain needs, so that it is found under any mirror of that.
const RECORD: &str = "cuclang.lock";

/// Adds to what the folder already holds.
pub fn write(fetcher: Fetcher, mut lock: Lock, dir: &Path) -> Result<()> {
    let archives =
        lock.archives().into_iter().filter(|archive| archive.source != Source::Folder).collect_vec();
    fetcher.copy_all(&archives, dir)?;

    let record = dir.join(Source::CondaForge.name()).join(RECORD);
    let _claim = Claim::on(fs::File::open(dir)?, &dir.to_string_lossy())?;
    let earlier = Lock::read(&record).map_err(|error| error.hint("delete it, and write the mirror again"))?;
    // Another machine's folder may differ.
    lock.toolchains.retain(|locked| locked.archives.iter().all(|archive| archive.source != Source::Folder));
    let toolchains = lock.toolchains.into_iter().chain(earlier.toolchains);
    let systems = lock.systems.into_iter().chain(earlier.systems);
    let merged = Lock {
        toolchains: toolchains.unique_by(|locked| (locked.request.clone(), locked.platform.name())).collect(),
        systems: systems.unique_by(|system| (system.glibc.clone(), system.platform.name())).collect(),
        base: None,
    };
    merged.write(&record)
}

/// The record of the user's mirror, if it has one.
pub fn record(network: &Network) -> Option<Lock> {
    let bytes = network.document(&network.addresses.mirrored(&Source::CondaForge, RECORD)?).ok()??;
    Lock::parse(RECORD.as_ref(), str::from_utf8(&bytes).ok()?).ok()
}
