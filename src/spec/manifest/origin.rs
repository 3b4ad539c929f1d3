//! Where the manifest says that LLVM or CUDA comes from.

use std::path::{Path, PathBuf};

use itertools::Itertools;
use url::Url;

use super::document::Node;
use crate::base::digest::Digest;
use crate::base::error::{Error, Result, suggest};
use crate::base::files;
use crate::base::version::Version;
use crate::net::is_fetchable;
use crate::store::archive::Format;

#[derive(Clone, Debug, Default, PartialEq)]
pub enum Origin {
    #[default]
    Channel,
    /// The maker's own releases.
    Upstream {
        sha256: Option<Digest>,
    },
    Url {
        url: Url,
        sha256: Digest,
    },
    Folder {
        written: String,
        root: PathBuf,
    },
}

impl Origin {
    /// `manifest` is the absolute path of the file.
    pub(super) fn read(manifest: &Path, [source, path, url, sha256]: [Node; 4]) -> Result<Self> {
        if let Some(second) = [source, path, url].iter().filter(|node| node.is_present()).nth(1) {
            return Err(second.locate(Error::bad_request("give only one of `source`, `path` and `url`")));
        }
        let digest = sha256.scalar(|text| text.trim_start_matches("sha256:").parse())?;
        let origin = if let Some(url_given) = url.scalar(archive_url)? {
            let unpinned = Error::bad_request("an archive at a `url` needs its `sha256`")
                .hint("run `sha256sum` on a copy that you trust, and add the result below this line");
            Self::Url { url: url_given, sha256: digest.ok_or_else(|| url.locate(unpinned))? }
        } else if let Some(written) = path.scalar(|text| Ok(text.to_owned()))? {
            Self::Folder { root: files::resolve(manifest, written.as_ref()), written }
        } else if source.scalar(is_upstream)? == Some(true) {
            Self::Upstream { sha256: digest }
        } else {
            Self::Channel
        };
        if digest.is_some() && origin.sha256().is_none() {
            return Err(sha256.locate(Error::bad_request(
                "`sha256` goes with `url`, or with LLVM's source = \"upstream\"",
            )));
        }
        Ok(origin)
    }

    pub fn sha256(&self) -> Option<Digest> {
        match self {
            Self::Upstream { sha256 } => *sha256,
            Self::Url { sha256, .. } => Some(*sha256),
            Self::Channel | Self::Folder { .. } => None,
        }
    }

    /// Whether it stands for one version on one platform.
    pub(super) fn is_one_build(&self) -> bool {
        self.sha256().is_some() || matches!(self, Self::Folder { .. })
    }

    /// The version that a folder holds, which `stated` must agree with. A folder that is not on
    /// this machine is taken at its word, since the store or a bundle may have its files.
    pub(super) fn settle(
        &self,
        what: &str,
        stated: Option<Version>,
        versions_in: fn(&Path) -> Vec<Version>,
    ) -> Result<Option<Version>> {
        let Self::Folder { root, .. } = self else { return Ok(stated) };
        if let Err(absent) = files::check_present(root) {
            let missing = absent.hint(
                "correct `path`, in which ~ is expanded but no variable; or give `version`, to use the store's or a bundle's copy",
            );
            return stated.ok_or(missing).map(Some);
        }
        let found = versions_in(root);
        let agrees = |found: &&Version| stated.as_ref().is_none_or(|it| it.admits(found) || found.admits(it));
        match (found.iter().filter(agrees).max(), &stated) {
            (Some(found), _) => Ok(stated.max(Some(found.clone()))),
            (None, Some(stated)) if !found.is_empty() => {
                let found = found.iter().unique().join(" and ");
                Err(Error::bad_request(format!("{} holds {what} {found}, not {stated}", root.display()))
                    .hint("change `version`, or remove it to take what the folder holds"))
            }
            (None, _) => {
                let above = root.ancestors().find(|dir| !versions_in(dir).is_empty());
                let hint = above.map_or("name the folder that has its `bin` and `lib`".into(), |dir| {
                    format!("did you mean {}?", dir.display())
                });
                Err(Error::bad_request(format!("{} holds no {what}", root.display())).hint(hint))
            }
        }
    }
}

fn is_upstream(text: &str) -> Result<bool> {
    match &*text.to_lowercase() {
        "upstream" => Ok(true),
        "conda-forge" => Ok(false),
        _ if text.contains('/') => Err(Error::bad_request("`source` takes only a name")
            .hint("write `path = ...` for a folder, or `url = ...` and `sha256 = ...` for an archive")),
        _ => Err(Error::bad_request(format!("unknown source `{text}`"))
            .hint(suggest(text, ["conda-forge", "upstream"]))),
    }
}

fn archive_url(text: &str) -> Result<Url> {
    let url = Url::parse(text).ok().filter(is_fetchable);
    let url = url.ok_or_else(|| Error::bad_request("this is not an http://, https:// or file:// address"))?;
    if url.password().is_some() || !url.username().is_empty() {
        return Err(Error::bad_request(
            "the manifest's `url` holds a user name or password, which the lock would publish",
        )
        .hint("put them in ~/.netrc, or a token in your cuclang configuration")
        .unquoted());
    }
    if Format::of(url.path()).is_none() {
        let known = Format::EXTENSIONS.iter().map(|(extension, _)| extension).join(", ");
        return Err(Error::bad_request("this is not the address of a tar archive")
            .hint(format!("it must end in one of {known}")));
    }
    Ok(url)
}
