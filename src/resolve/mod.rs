//! From a request to a lock entry. Nothing outside this module reads a source's index.

mod index;
mod llvm;
mod nvidia;
mod own;
mod solve;
mod wanted;

use std::cell::RefCell;
use std::collections::HashMap;

use itertools::Itertools;
use rattler_conda_types::MatchSpec;
use serde::de::DeserializeOwned;
use url::Url;

use crate::base::error::{Error, Result};
use crate::base::platform::Platform;
use crate::base::version::{Series, Version};
use crate::fetch::Fetcher;
use crate::fetch::recipe::SYSTEM_PROGRAMS;
use crate::net::source::Source;
use crate::oci::descriptor::{Descriptor, reference};
use crate::oci::registry::{Access, Repository};
use crate::spec::lock::{self, Archive, Base, Locked, System};
use crate::spec::manifest::{Origin, Request};

use index::Index;
pub use own::{Repinned, repin_folders};
use solve::Problem;
use wanted::{Wanted, spec};

/// The oldest glibc whose loader can be told a program's name, as toolchains in Nix need.
const SYSTEM_GLIBC: Series = (2, 34);
const SYSTEM_LIBRARIES: [&str; 3] = ["ca-certificates", "libgcc", "libstdcxx"];

pub struct Resolver<'a> {
    fetcher: Fetcher<'a>,
    index: Index,
    /// The entries of a matrix ask for the same ones, and GitHub counts requests.
    documents: RefCell<HashMap<Url, Option<Vec<u8>>>>,
}

/// What one source contributes to a toolchain.
struct Pick {
    version: Version,
    archives: Vec<Archive>,
    /// What the solver must find in the channels.
    specs: Vec<MatchSpec>,
}

impl<'a> Resolver<'a> {
    pub fn new(fetcher: Fetcher<'a>) -> Result<Self> {
        Ok(Self {
            fetcher,
            index: Index::open(fetcher.store, fetcher.network)?,
            documents: RefCell::default(),
        })
    }

    /// Resolves one toolchain, keeping the archives of `previous` wherever they still fit.
    pub fn toolchain(
        &self,
        request: &Request,
        platform: Platform,
        previous: Option<&Locked>,
    ) -> Result<Locked> {
        let index = &self.index.after(&request.channels, self.fetcher.network)?;
        let wanted = Wanted { resolver: self, index, request, platform, previous };
        let llvm = match &request.llvm_origin {
            Origin::Channel => wanted.llvm_packages(),
            Origin::Upstream { .. } => wanted.llvm_release(),
            Origin::Url { .. } | Origin::Folder { .. } => wanted.own_llvm(),
        }?;
        let cuda = match &request.cuda_origin {
            Origin::Channel => wanted.cuda_packages(),
            Origin::Upstream { .. } => wanted.nvidia_release(),
            Origin::Url { .. } | Origin::Folder { .. } => wanted.own_cuda(),
        }?;
        let problem = Problem {
            specs: [llvm.specs, cuda.specs, wanted.host()?, wanted.packages()?].concat(),
            pinned: previous
                .map_or(Vec::new(), |locked| pins(&locked.archives, locked.is_for_glibc(&request.glibc))),
            glibc: &request.glibc,
            cuda: Some(cuda.version.series()),
            platform,
        };
        let records = index.closure(platform, problem.specs.clone(), !request.packages.is_empty())?;
        // The lean builds forbid ICU, which a package such as Boost needs.
        let lean = problem.solve(index, &solve::without_icu(records.clone()));
        let packages = lean.or_else(|_| problem.solve(index, &records)).map_err(|error| {
            error.context(format!("no set of packages satisfies {}", request.name())).hint(
                "loosen or remove the entry of [packages], cuda.libraries or llvm.tools that is named above",
            )
        })?;
        Ok(Locked {
            name: request.name(),
            platform,
            request: lock::terms(request),
            llvm: llvm.version,
            cuda: cuda.version,
            archives: [packages, llvm.archives, cuda.archives].concat().into_iter().sorted().collect(),
        })
    }

    /// Resolves the system that runs toolchains, and programs built for `glibc`.
    pub fn system(&self, glibc: &Version, platform: Platform, previous: Option<&System>) -> Result<System> {
        let (oldest, newest) = (Version::from(SYSTEM_GLIBC), Version::from(glibc.series().max(SYSTEM_GLIBC)));
        let sysroot = format!("sysroot_{platform} >={oldest},<={newest}");
        let packages = SYSTEM_PROGRAMS.into_iter().chain(SYSTEM_LIBRARIES).chain([&*sysroot]);
        let specs =
            packages.map(|package| spec(&package.replace("{platform}", platform.name()))).try_collect()?;
        let problem = Problem {
            specs,
            pinned: previous.map_or(Vec::new(), |system| pins(&system.archives, system.glibc == *glibc)),
            glibc,
            cuda: None,
            platform,
        };
        let records = self.index.closure(platform, problem.specs.clone(), false)?;
        let mut archives = problem.solve(&self.index, &records).map_err(|error| {
            error.context(format!("the channel has no shell and basic tools for {platform}"))
        })?;
        archives
            .retain(|archive| !["kernel-headers", "ld_impl"].iter().any(|it| archive.name.starts_with(it)));
        Ok(System { platform, glibc: glibc.clone(), archives })
    }

    /// The packages with the shortest names that hold a word, each with its newest version.
    pub fn search(&self, channels: &[Source], word: &str, most: usize) -> Result<Vec<(String, String)>> {
        let index = self.index.after(channels, self.fetcher.network)?;
        let names = index.names(Platform::HOST)?.into_iter().filter(|name| name.contains(word));
        let names = names.sorted_by_key(|name| (name.len(), name.clone())).dedup().take(most).collect_vec();
        let records = index.matching(Platform::HOST, names.iter().map(|name| spec(name)).try_collect()?)?;
        let newest = |name: String| {
            let own = records.iter().filter(|record| index::name(record) == name);
            let version = own.map(|record| &record.package_record.version).max()?.to_string();
            Some((name, version))
        };
        Ok(names.into_iter().filter_map(newest).collect())
    }

    pub fn base(&self, image: &str) -> Result<Base> {
        let Descriptor { media_type, digest, size, .. } =
            Repository::new(self.fetcher.network, &reference(image)?, Access::Pull)
                .resolve()
                .map_err(|error| error.context(format!("could not lock the base image {image}")))?;
        Ok(Base { image: image.to_owned(), media_type, digest, size })
    }

    /// A JSON file of a source, or `None` if it has no such file.
    fn document<T: DeserializeOwned>(&self, source: &Source, file: &str) -> Result<Option<T>> {
        let url = self.fetcher.network.addresses.url(source, file)?;
        let unreadable = |error: Error| error.context(format!("could not read {url}"));
        let mut documents = self.documents.borrow_mut();
        if !documents.contains_key(&url) {
            documents.insert(url.clone(), self.fetcher.network.document(&url).map_err(unreadable)?);
        }
        documents[&url].as_deref().map(serde_json::from_slice).transpose().map_err(|error| {
            unreadable(
                Error::foreign(&error).hint("a mirror or proxy may be serving a page of its own there"),
            )
        })
    }
}

/// An older sysroot still satisfies a raised `host.glibc`, but is not what was meant.
fn pins(archives: &[Archive], is_same_glibc: bool) -> Vec<&Archive> {
    archives.iter().filter(|archive| is_same_glibc || !archive.is_sysroot()).collect()
}
