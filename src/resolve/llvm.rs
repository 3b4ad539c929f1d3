//! LLVM from its own release archives.

use itertools::Itertools;
use serde::Deserialize;

use super::solve::Problem;
use super::wanted::spec;
use super::{Pick, Wanted};
use crate::base::digest::{Digest, OciDigest};
use crate::base::error::{Error, Result};
use crate::base::platform::Platform;
use crate::base::report;
use crate::base::version::Version;
use crate::compat::releases::{FIRST_WITHOUT_TINFO, LAST_ENDED, lld_needs_icu};
use crate::fetch::recipe::OLD_TINFO;
use crate::net::source::Source;
use crate::spec::lock::{Archive, WHOLE_LLVM};

const LICENCE: &str = "Apache-2.0 WITH LLVM-exception";
const LAST_PATCH: u32 = 12;

/// Each as its release, the digest and the archive's name.
const KNOWN: &str = include_str!("llvm-digests.txt");

#[derive(Deserialize)]
struct Listing {
    assets: Vec<Listed>,
}

#[derive(Deserialize)]
struct Listed {
    name: String,
    size: u64,
    /// Only of what was uploaded since the middle of 2025.
    digest: Option<OciDigest>,
}

/// An archive that a release may have.
struct Asset {
    release: Version,
    name: String,
    size: Option<u64>,
    published: Option<Digest>,
}

impl Wanted<'_> {
    pub fn llvm_release(&self) -> Result<Pick> {
        let (asked, pin) = (&self.request.llvm, self.request.llvm_origin.sha256());
        let previous =
            self.previous.and_then(|locked| Some((&locked.llvm, locked.vendor_archive(WHOLE_LLVM)?)));
        let kept = previous.filter(|(version, archive)| {
            archive.source == Source::Llvm
                && asked.admits(version)
                && pin.is_none_or(|pin| pin == archive.sha256)
        });
        let (version, archive) = match kept {
            Some((version, archive)) => (version.clone(), archive.clone()),
            None => self.llvm_archive(pin)?,
        };
        let (mut libraries, mut archives) = (self.llvm_libraries(&version), vec![archive]);
        if archives[0].file.contains("ubuntu-18.04") {
            archives.extend(self.old_tinfo()?);
        } else if version.major() < FIRST_WITHOUT_TINFO {
            libraries.push("ncurses 6.*");
        }
        Ok(Pick { specs: libraries.into_iter().map(spec).try_collect()?, version, archives })
    }

    /// Solved apart, since CMake and Python need a later ncurses.
    fn old_tinfo(&self) -> Result<Vec<Archive>> {
        let specs = vec![spec("ncurses 5.*")?];
        let records = self.index.matching(self.platform, specs.clone())?;
        let problem = Problem {
            specs,
            pinned: Vec::new(),
            glibc: &self.request.glibc,
            cuda: None,
            platform: self.platform,
        };
        let renamed = |archive| Ok(Archive { name: OLD_TINFO.parse()?, ..archive });
        problem.solve(self.index, &records)?.into_iter().map(renamed).collect()
    }

    /// What builds of LLVM, or the programs built with them, load.
    pub fn llvm_libraries(&self, version: &Version) -> Vec<&'static str> {
        // Later releases of libxml2 have another soname.
        let for_lld = ["libxml2 <2.14"].into_iter().chain(lld_needs_icu(version).then_some("icu 70.*"));
        let openmp = self.request.has_tool("openmp").then_some("llvm-openmp");
        let for_lld = for_lld.filter(|_| self.request.has_tool("lld"));
        ["libgcc", "libstdcxx", "libzlib", "zstd"].into_iter().chain(for_lld).chain(openmp).collect()
    }

    fn llvm_archive(&self, pin: Option<Digest>) -> Result<(Version, Archive)> {
        let asked = &self.request.llvm;
        if pin.is_some() && asked.precision() < 3 {
            return Err(
                Error::bad_request("llvm.sha256 pins one release").hint("give llvm.version in three parts")
            );
        }
        let mut assets = self.llvm_assets()?;
        assets.retain(|asset| asked.admits(&asset.release));
        // A manifest's digest is that of the archive that has it, or else of the xz one that has none.
        assets.sort_by_key(|asset| match asset.digest() {
            Some(digest) if pin.is_none_or(|pin| pin == digest) => 0,
            None if asset.name.ends_with(".xz") => 1,
            None => 2,
            Some(_) => 3,
        });
        for asset in assets {
            let file = format!("llvmorg-{}/{}", asset.release, asset.name);
            let url = self.resolver.fetcher.network.addresses.url(&Source::Llvm, &file)?;
            let Some(size) =
                asset.size.map_or_else(|| self.resolver.fetcher.network.size(&url), |size| Ok(Some(size)))?
            else {
                continue;
            };
            let sha256 = asset.agreed_digest(pin)?;
            let (name, version) = (WHOLE_LLVM.parse()?, asset.release.to_string());
            let (source, license) = (Source::Llvm, Some(LICENCE.into()));
            return Ok((
                asset.release,
                Archive { name, version, source, file: file.parse()?, url: None, size, sha256, license },
            ));
        }
        Err(Error::bad_request(format!("found no archive of LLVM {asked} for {}", self.platform))
            .hint("not every release has one; choose another llvm.version, or check any mirror"))
    }

    /// The archives of the release that was asked for, or of the newest that has any.
    fn llvm_assets(&self) -> Result<Vec<Asset>> {
        let asked = &self.request.llvm;
        let is_ours = |(release, _, name): &(Version, _, &str)| {
            names(release, self.platform).contains(&name.to_string())
        };
        let known = known()
            .filter(is_ours)
            .map(|(release, ..)| release)
            .filter(|release| asked.admits(release))
            .max();
        let guessed = |release: &Version| {
            let asset = |name| Asset { release: release.clone(), name, size: None, published: None };
            names(release, self.platform).into_iter().map(asset).collect_vec()
        };
        let first = Some(asked.clone()).filter(|asked| asked.precision() == 3);
        let first = first.or(known.clone()).unwrap_or(Version::with_patch((asked.major(), 1), 0));
        let is_settled = asked.precision() == 3 || asked.major() <= LAST_ENDED;
        if is_settled && known.is_some() {
            return Ok(guessed(&first));
        }
        let mut newest = None;
        let patch = first.parts()[2];
        for patch in patch..=if is_settled { patch } else { LAST_PATCH.max(patch) } {
            let release = Version::with_patch(first.series(), patch);
            match self.resolver.document::<Listing>(&Source::LlvmIndex, &format!("llvmorg-{release}")) {
                Ok(Some(listing)) => {
                    newest = Some(listing.among(guessed(&release))).filter(|it| !it.is_empty()).or(newest)
                }
                Ok(None) => break,
                Err(error) if known.is_some() || self.request.llvm_origin.sha256().is_some() => {
                    report::warn(format_args!("going on without LLVM's list of releases: {}", error.chain()));
                    break;
                }
                Err(error) => return Err(error),
            }
        }
        Ok(newest.unwrap_or_else(|| guessed(&first)))
    }
}

impl Listing {
    fn among(&self, assets: Vec<Asset>) -> Vec<Asset> {
        let listed = |asset: Asset| {
            let listed = self.assets.iter().find(|listed| listed.name == asset.name)?;
            Some(Asset { size: Some(listed.size), published: listed.digest.map(|digest| digest.0), ..asset })
        };
        assets.into_iter().filter_map(listed).collect()
    }
}

impl Asset {
    fn known(&self) -> Option<Digest> {
        known().find(|(.., name)| *name == self.name).map(|(_, digest, _)| digest)
    }

    fn digest(&self) -> Option<Digest> {
        self.known().or(self.published)
    }

    fn agreed_digest(&self, pin: Option<Digest>) -> Result<Digest> {
        let name = &self.name;
        match [pin, self.known(), self.published].into_iter().flatten().all_equal_value() {
            Ok(digest) => Ok(digest),
            Err(itertools::AllEqualValueError(Some([one, other]))) => {
                Err(Error::new(format!("{name} is said to have two digests, {one} and {other}"))
                    .hint("check llvm.sha256 and any mirror; for a build of your own, use llvm.url"))
            }
            Err(_) => Err(Error::bad_request(format!("no digest of {name} is published or known")).hint(format!(
                "check a copy against its signature, then set llvm.version = \"{}\" and llvm.sha256 to what `sha256sum` prints",
                self.release
            ))),
        }
    }
}

/// What a release's archive may be called, best first.
fn names(release: &Version, platform: Platform) -> Vec<String> {
    let (machine, systems): (_, &[_]) = match platform {
        Platform::Linux64 => ("X64", &["x86_64-linux-gnu-ubuntu-22.04", "x86_64-linux-gnu-ubuntu-18.04"]),
        Platform::LinuxAarch64 => ("ARM64", &["aarch64-linux-gnu"]),
    };
    let current = ["zst", "xz"].map(|extension| format!("LLVM-{release}-Linux-{machine}.tar.{extension}"));
    let older = systems.iter().map(|system| format!("clang+llvm-{release}-{system}.tar.xz"));
    current.into_iter().chain(older).collect()
}

fn known() -> impl Iterator<Item = (Version, Digest, &'static str)> {
    KNOWN.lines().filter_map(|line| {
        let (release, digest, name) = line.split(' ').collect_tuple()?;
        Some((release.parse().ok()?, digest.parse().ok()?, name))
    })
}
