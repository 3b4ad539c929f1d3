//! Where each source's files lie: at its own address, or in a mirror.

use std::collections::BTreeMap;

use rattler_conda_types::ChannelConfig;
use url::Url;

use super::credentials::Credentials;
use crate::base::error::{Error, Result};
use crate::net::source::Source;

const NVIDIA: &str = "https://developer.download.nvidia.com/compute";
const LLVM: &str = "https://github.com/llvm/llvm-project/releases/download";
const LLVM_INDEX: &str = "https://api.github.com/repos/llvm/llvm-project/releases/tags";

/// None of them holds a secret.
pub struct Addresses {
    of_all: Option<Url>,
    of_each: BTreeMap<Source, Url>,
}

impl Addresses {
    pub fn new(
        of_all: Option<&str>,
        of_each: &BTreeMap<Source, String>,
        credentials: &mut Credentials,
    ) -> Result<Self> {
        let mut mirror = |what: &str, text: &str| -> Result<Url> {
            let url = Url::from_file_path(text.trim()).ok().or_else(|| Url::parse(text.trim()).ok());
            let url = url.filter(is_fetchable).ok_or_else(|| {
                Error::bad_request(format!("{what} is neither an http(s):// address nor a folder"))
                    .hint("give a folder by its absolute path, and percent-encode a password, as %23 for #")
            })?;
            Ok(credentials.adopt(url))
        };
        let of_all = of_all.map(|text| mirror("CUCLANG_MIRROR", text)).transpose()?;
        // The secrets of a mirror that is overridden must not be sent in its place.
        let in_use = of_each.iter().filter(|_| of_all.is_none());
        let each = |(source, text): (&Source, &String)| {
            Ok((source.clone(), mirror(&format!("mirrors.{source}"), text)?))
        };
        Ok(Self { of_each: in_use.map(each).collect::<Result<_>>()?, of_all })
    }

    /// Each with its source, unless it stands for all.
    pub fn mirrors(&self) -> impl Iterator<Item = (Option<&Source>, &Url)> {
        let of_each = self.of_each.iter().map(|(source, url)| (Some(source), url));
        self.of_all.iter().map(|url| (None, url)).chain(of_each)
    }

    /// The address of a source's file in the user's mirror, if there is one.
    pub fn mirrored(&self, source: &Source, file: &str) -> Option<Url> {
        let base = self.of_all.as_ref().map(|base| below(base, source.name()));
        Some(below(base.as_ref().or(self.of_each.get(source))?, file))
    }

    pub fn url(&self, source: &Source, file: &str) -> Result<Url> {
        self.mirrored(source, file).map_or_else(|| Ok(below(&own_address(source)?, file)), Ok)
    }
}

/// A private channel has none: on the public server, its name could be a stranger's.
pub fn own_address(source: &Source) -> Result<Url> {
    let fixed = |text| Ok(Url::parse(text).expect("the address is valid"));
    match source {
        Source::CondaForge => Ok(below(&channels_address(), source.name())),
        Source::Nvidia => fixed(NVIDIA),
        Source::Llvm => fixed(LLVM),
        Source::LlvmIndex => fixed(LLVM_INDEX),
        _ => Err(Error::new(format!("no address is known for the channel {source}")).hint(format!(
            "add `{source} = \"https://...\"` under [mirrors] in your configuration, by default ~/.config/cuclang/config.toml"
        ))),
    }
}

pub fn channels_address() -> Url {
    ChannelConfig::default_with_root_dir("/".into()).channel_alias
}

pub fn is_fetchable(url: &Url) -> bool {
    matches!(url.scheme(), "http" | "https") || (url.scheme() == "file" && !url.has_host())
}

fn below(base: &Url, path: &str) -> Url {
    let mut url = base.clone();
    url.path_segments_mut().expect("the base has a path").pop_if_empty().extend(path.split('/'));
    url
}
