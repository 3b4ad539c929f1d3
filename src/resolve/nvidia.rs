//! CUDA from NVIDIA's redistributable archives.

use std::collections::BTreeMap;

use itertools::Itertools;
use serde::Deserialize;
use serde_json::Value;
use serde_with::{DisplayFromStr, PickFirst, serde_as};

use super::{Pick, Wanted};
use crate::base::digest::Digest;
use crate::base::error::{Error, Result};
use crate::base::platform::Platform;
use crate::base::rel_path::RelPath;
use crate::base::version::Version;
use crate::compat::Combination;
use crate::net::source::Source;
use crate::spec::lock::{Archive, NVIDIAS_TOOLS};

/// No list of releases is published, and their numbers have gaps, so each is tried from here down.
const LAST_PATCH: u32 = 6;
/// Each with its names, of which an index has one.
const CORE: [&[&str]; 4] = [&[NVIDIAS_TOOLS], &["cuda_cudart"], &["cuda_cccl", "cccl"], &["libcurand"]];
/// Parts of the first two until CUDA 13.
const SPLIT_OFF: [&str; 3] = ["cuda_crt", "libnvvm", "cuda_culibos"];
const CUDNN: &str = "cudnn";

/// Its values are components, among a few strings.
struct Release {
    product: &'static str,
    label: Version,
    entries: BTreeMap<String, Value>,
}

#[serde_as]
#[derive(Deserialize)]
struct File {
    relative_path: RelPath,
    sha256: Digest,
    #[serde_as(as = "PickFirst<(DisplayFromStr, _)>")]
    size: u64,
}

impl Wanted<'_> {
    pub fn nvidia_release(&self) -> Result<Pick> {
        let cuda = self.cuda_release()?;
        let find = |release: &Release, name: &str| release.archive(name, self.platform, cuda.label.major());
        let require = |release: &Release, names: &[&str], hint: &str| {
            names.iter().find_map(|name| find(release, name).transpose()).unwrap_or_else(|| {
                let Release { product, label, .. } = release;
                let asked = format!("{} for CUDA {} on {}", names[0], cuda.label.major(), self.platform);
                Err(Error::bad_request(format!("NVIDIA's {product} {label} has no {asked}")).hint(hint))
            })
        };
        let mut archives: Vec<_> =
            CORE.iter().map(|names| require(&cuda, names, "choose another cuda.version")).try_collect()?;
        let mut helpers = SPLIT_OFF.to_vec();
        for library in &self.request.libraries {
            let [own, others @ ..] = library.archives else { continue };
            archives.push(if *own == CUDNN {
                require(&self.cudnn_release(&cuda.label)?, &[own], "name another release in cuda.cudnn")?
            } else {
                let hint = format!(
                    "remove \"{}\" from cuda.libraries, or choose another cuda.version",
                    library.name
                );
                require(&cuda, &[own], &hint)?
            });
            helpers.extend(others);
        }
        for name in helpers {
            archives.extend(find(&cuda, name)?);
        }
        let archives = archives.into_iter().sorted().dedup().collect();
        Ok(Pick { specs: self.libraries_of_the_channel(&cuda.label)?, version: cuda.label, archives })
    }

    fn cuda_release(&self) -> Result<Release> {
        let (asked, series) = (&self.request.cuda, Combination::of(self.request).cuda);
        let pinned = self.previous.map(|locked| locked.cuda.clone());
        let labels =
            pinned.into_iter().chain((0..=LAST_PATCH).rev().map(|patch| Version::with_patch(series, patch)));
        let mut labels =
            labels.chain([asked.clone()]).filter(|label| label.precision() == 3 && asked.admits(label));
        labels.find_map(|label| self.release("cuda", label).transpose()).unwrap_or_else(|| {
            let tried = asked.clone().max(series.into());
            Err(Error::bad_request(format!("found no index of NVIDIA's for CUDA {tried}"))
                .hint("check cuda.version, and that any mirror has NVIDIA's redistrib_*.json"))
        })
    }

    fn cudnn_release(&self, cuda: &Version) -> Result<Release> {
        // cuDNN dropped CUDA 11 after 9.10.
        let default =
            if cuda.major() < 12 { Version::with_patch((9, 10), 2) } else { Version::with_patch((9, 14), 0) };
        let label = self.request.cudnn.clone().unwrap_or(default);
        self.release(CUDNN, label.clone())?.ok_or_else(|| {
            Error::bad_request(format!("found no index of NVIDIA's for cuDNN {label}"))
                .hint("name a release in three parts under [cuda], such as cudnn = \"9.14.0\"")
        })
    }

    fn release(&self, product: &'static str, label: Version) -> Result<Option<Release>> {
        let entries =
            self.resolver.document(&Source::Nvidia, &format!("{product}/redist/redistrib_{label}.json"))?;
        Ok(entries.map(|entries| Release { product, label, entries }))
    }
}

impl Release {
    fn archive(&self, name: &str, platform: Platform, cuda_major: u32) -> Result<Option<Archive>> {
        let Some(component) = self.entries.get(name) else { return Ok(None) };
        // Their `linux-aarch64` is for Jetson.
        let listed = &component[if platform == Platform::Linux64 { "linux-x86_64" } else { "linux-sbsa" }];
        let is_flat = listed.get("relative_path").is_some();
        let Some(file) = (if is_flat { Some(listed) } else { listed.get(format!("cuda{cuda_major}")) })
        else {
            return Ok(None);
        };
        let File { relative_path, sha256, size } = File::deserialize(file).map_err(|error| {
            Error::new(format!("the entry for {name} in NVIDIA's index of {} is damaged", self.label))
                .because(error)
        })?;
        Ok(Some(Archive {
            name: name.parse()?,
            version: component["version"].as_str().unwrap_or_default().escape_debug().to_string(),
            source: Source::Nvidia,
            file: format!("{}/redist/{relative_path}", self.product).parse()?,
            url: None,
            size,
            sha256,
            license: component["license"].as_str().map(String::from),
        }))
    }
}
