//! The channels' indexes, less the dependencies that a compiler never loads.

use std::rc::Rc;

use itertools::Itertools;
use rattler_conda_types::{Channel, MatchSpec, PackageName, RepoDataRecord, Subdir};
use rattler_repodata_gateway::fetch::CacheAction;
use rattler_repodata_gateway::{ChannelConfig, ChannelRelationsMode, Gateway, GatewayError, SourceConfig};
use tokio::runtime::{Builder, Runtime};

use crate::base::error::{Error, Result};
use crate::base::platform::Platform;
use crate::net::source::Source;
use crate::net::{Network, UNREACHABLE_HINT};
use crate::store::Store;

/// Dependencies that packages declare but a toolchain does not need: how the package's name
/// begins, and how the dependency's does. They become constraints, so they still agree in
/// version when something else asks for them.
const UNNEEDED: &[(&str, &str)] = &[
    ("clang-", "compiler-rt"),
    ("clang-", "libclang13"),
    ("clang-tools", "clang-format"),
    ("compiler-rt", "clang"),
    ("compiler-rt", "libcompiler-rt"),
    ("cuda-nvcc-dev", "cuda-nvvm-dev"),
    ("cuda-nvcc-dev", "libnvptxcompiler"),
    ("cuda-profiler-api", "cuda-cudart-dev"),
    ("libcurand-dev", "libcurand"),
    ("sysroot", "tzdata"),
];

/// Packages that use OpenMP get its runtime through this edge, so it stays when a manifest has any.
const OPENMP_EDGE: (&str, &str) = ("libgcc", "_openmp_mutex");

/// What only git's scripts and Kerberos's programs use, and a system keeps neither.
const SYSTEM_EDGES: [(&str, &str); 2] = [("git", "perl"), ("krb5", "libedit")];

#[derive(Clone)]
pub struct Index {
    gateway: Gateway,
    /// A package comes from the first that has any of its name. conda-forge is last.
    channels: Vec<(Source, Channel)>,
    runtime: Rc<Runtime>,
    offline: bool,
}

impl Index {
    pub fn open(store: &Store, network: &Network) -> Result<Self> {
        let cache_action =
            if network.offline { CacheAction::ForceCacheOnly } else { CacheAction::CacheOrFetch };
        let config = ChannelConfig {
            default: SourceConfig { cache_action, ..SourceConfig::default() },
            ..ChannelConfig::default()
        };
        let gateway = Gateway::builder()
            .with_client(network.index_client()?)
            .with_cache_dir(store.index_cache())
            .with_channel_config(config);
        Ok(Self {
            gateway: gateway.finish(),
            channels: vec![channel(&Source::CondaForge, network)?],
            runtime: Builder::new_current_thread().enable_all().build()?.into(),
            offline: network.offline,
        })
    }

    pub fn after(&self, first: &[Source], network: &Network) -> Result<Self> {
        let first: Vec<_> = first.iter().map(|source| channel(source, network)).try_collect()?;
        Ok(Self { channels: [first, self.channels.clone()].concat(), ..self.clone() })
    }

    pub fn source(&self, record: &RepoDataRecord) -> &Source {
        &self.channels[self.rank(record)].0
    }

    pub fn names(&self, platform: Platform) -> Result<Vec<String>> {
        let query =
            self.gateway.names(self.channels.iter().map(|(_, channel)| channel.clone()), subdirs(platform));
        let query = query.channel_relations(ChannelRelationsMode::Disabled);
        let found = self.runtime.block_on(query.execute()).map_err(|error| self.unreadable(&error))?;
        Ok(found.names.iter().map(|name| name.as_normalized().to_owned()).collect())
    }

    fn unreadable(&self, error: &GatewayError) -> Error {
        let cause = [error.to_string(), Error::root_of(error).to_string()].iter().dedup().join(": ");
        let hint = if self.offline { "run `cuclang lock` once without --offline" } else { UNREACHABLE_HINT };
        Error::new("could not read the channel's index").because(cause).hint(hint)
    }

    /// The records that match `specs`.
    pub fn matching(&self, platform: Platform, specs: Vec<MatchSpec>) -> Result<Vec<RepoDataRecord>> {
        self.query(platform, specs, false, Vec::new())
    }

    /// The records that match `specs`, and all that they may need.
    pub fn closure(
        &self,
        platform: Platform,
        specs: Vec<MatchSpec>,
        with_packages: bool,
    ) -> Result<Vec<RepoDataRecord>> {
        let others = SYSTEM_EDGES.into_iter().chain([OPENMP_EDGE]).filter(|_| !with_packages);
        let cuts = UNNEEDED.iter().copied().chain(others);
        self.query(platform, specs, true, cuts.collect())
    }

    fn query(
        &self,
        platform: Platform,
        specs: Vec<MatchSpec>,
        recursive: bool,
        cuts: Vec<(&'static str, &'static str)>,
    ) -> Result<Vec<RepoDataRecord>> {
        let query = self
            .gateway
            .query(self.channels.iter().map(|(_, channel)| channel.clone()), subdirs(platform), specs)
            .channel_relations(ChannelRelationsMode::Disabled)
            .recursive(recursive)
            .with_record_patch(move |record| without(&cuts, record));
        let output = self.runtime.block_on(query.execute()).map_err(|error| self.unreadable(&error))?;
        let records = || output.repodata.iter().flat_map(|records| records.iter());
        let by_name = records().into_grouping_map_by(|record| name(record));
        let first = by_name.fold(usize::MAX, |first, _, record| first.min(self.rank(record)));
        Ok(records().filter(|record| self.rank(record) == first[name(record)]).cloned().collect())
    }

    fn rank(&self, record: &RepoDataRecord) -> usize {
        let private = &self.channels[..self.channels.len() - 1];
        let is_its =
            |(_, channel): &(_, Channel)| record.channel.as_deref() == Some(&channel.canonical_name());
        private.iter().position(is_its).unwrap_or(private.len())
    }
}

fn subdirs(platform: Platform) -> [Subdir; 2] {
    [platform.name().parse().expect("platforms have conda's names"), Subdir::NoArch]
}

fn channel(source: &Source, network: &Network) -> Result<(Source, Channel)> {
    Ok((source.clone(), Channel::from_url(network.addresses.url(source, "")?)))
}

pub fn name(record: &RepoDataRecord) -> &str {
    PackageName::as_normalized(&record.package_record.name)
}

fn without(cuts: &[(&str, &str)], record: &RepoDataRecord) -> Option<RepoDataRecord> {
    let is_cut = |needed: &String| {
        cuts.iter()
            .any(|(package, dependency)| name(record).starts_with(package) && needed.starts_with(dependency))
    };
    let depends = &record.package_record.depends;
    depends.iter().any(is_cut).then(|| {
        let (cut, kept): (Vec<_>, _) = depends.iter().cloned().partition(is_cut);
        let mut record = record.clone();
        record.package_record.depends = kept;
        record.package_record.constrains.extend(cut);
        record
    })
}
