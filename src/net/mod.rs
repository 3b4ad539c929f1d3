//! Where bytes come from: a source's own address or a mirror, or nowhere when offline.

mod download;
mod retry;

use std::path::{self, PathBuf};
use std::sync::OnceLock;
use std::time::Duration;

use base64::prelude::{BASE64_STANDARD, Engine};
use percent_encoding::percent_decode_str;
use rattler_conda_types::ChannelConfig;
use reqwest::header::{AUTHORIZATION, HeaderMap, HeaderValue};
use url::{Host, Url};

use crate::digest::Digest;
use crate::error::{Error, Result};

pub use download::{Download, Expected};
pub use retry::{Failure, header, is_passing, pause, with_retries};

const CONNECT_TIMEOUT: Duration = Duration::from_secs(10);
const STALL_TIMEOUT: Duration = Duration::from_secs(30);
pub const UNREACHABLE_HINT: &str =
    "check the network and any proxy settings, or set CUCLANG_MIRROR to a mirror that you can reach";

pub struct Network {
    /// The address that channels lie under. It holds no credentials, so it is safe to print.
    base: Url,
    headers: HeaderMap,
    pub offline: bool,
    /// Whether registries beyond this machine may be reached without TLS.
    pub plain_http: bool,
    /// Archives that are already here, each with a name that ends in its SHA-256.
    pub local_archives: Vec<PathBuf>,
    /// Built on first use: loading the system's certificates costs more than a warm `run`.
    archive_client: OnceLock<reqwest::Result<reqwest::blocking::Client>>,
}

impl Network {
    pub fn new(mirror: Option<&str>, offline: bool) -> Result<Self> {
        let mut base = match mirror {
            Some(mirror) => mirror_url(mirror)?,
            None => default_address(),
        };
        let headers = take_credentials(&mut base).map(|value| (AUTHORIZATION, value));
        Ok(Self {
            base,
            headers: headers.into_iter().collect(),
            offline,
            plain_http: false,
            local_archives: Vec::new(),
            archive_client: OnceLock::new(),
        })
    }

    /// The address of `path` below the mirror or the default host.
    pub fn url(&self, path: &str) -> Url {
        let mut url = self.base.clone();
        url.path_segments_mut().expect("the base has a path").pop_if_empty().extend(path.split('/'));
        url
    }

    pub fn archive_url(&self, sha256: Digest, path: &str) -> Url {
        let local =
            self.local_archives.iter().find(|file| file.to_string_lossy().ends_with(&sha256.to_string()));
        let local = local.and_then(|file| Url::from_file_path(path::absolute(file).ok()?).ok());
        local.unwrap_or_else(|| self.url(path))
    }

    /// It holds none of the mirror's credentials.
    pub fn registry_client(&self) -> Result<reqwest::blocking::Client> {
        if self.offline {
            return Err(Error::new("this needs a registry, and --offline forbids that"));
        }
        verbatim(builder()).map_err(|error| Error::foreign(&error))
    }

    pub fn index_client(&self) -> Result<reqwest::Client> {
        self.source_builder().read_timeout(STALL_TIMEOUT).build().map_err(|error| Error::foreign(&error))
    }

    fn archive_client(&self) -> Result<&reqwest::blocking::Client> {
        let client = self.archive_client.get_or_init(|| verbatim(self.source_builder()));
        client.as_ref().map_err(|error| Error::foreign(error))
    }

    fn source_builder(&self) -> reqwest::ClientBuilder {
        builder().default_headers(self.headers.clone())
    }
}

/// Where channels lie when there is no mirror.
pub fn default_address() -> Url {
    ChannelConfig::default_with_root_dir("/".into()).channel_alias
}

pub fn is_loopback(url: &Url) -> bool {
    match url.host() {
        Some(Host::Domain(name)) => name == "localhost",
        Some(Host::Ipv4(address)) => address.is_loopback(),
        Some(Host::Ipv6(address)) => address.is_loopback(),
        None => false,
    }
}

fn builder() -> reqwest::ClientBuilder {
    reqwest::Client::builder()
        .user_agent(concat!("cuclang/", env!("CARGO_PKG_VERSION")))
        .connect_timeout(CONNECT_TIMEOUT)
}

/// Digests and ranges are of the bytes as stored. HTTP/1.1 gives each transfer a connection of its
/// own, so that one that waits for the decoder holds up no other.
fn verbatim(builder: reqwest::ClientBuilder) -> reqwest::Result<reqwest::blocking::Client> {
    reqwest::blocking::ClientBuilder::from(builder.no_gzip().no_deflate().http1_only())
        .timeout(STALL_TIMEOUT)
        .build()
}

fn mirror_url(text: &str) -> Result<Url> {
    let url = Url::parse(text).ok().filter(|url| matches!(url.scheme(), "http" | "https" | "file"));
    url.ok_or_else(|| {
        Error::bad_request("CUCLANG_MIRROR is not an http://, https:// or file:// address")
            .hint("for a folder, write file:// and its absolute path")
    })
}

/// Moves a user and password out of the address, which gets printed and cached, into a header.
fn take_credentials(url: &mut Url) -> Option<HeaderValue> {
    let pair = format!("{}:{}", url.username(), url.password().unwrap_or_default());
    if pair == ":" {
        return None;
    }
    url.set_username("").and(url.set_password(None)).ok()?;
    let encoded = BASE64_STANDARD.encode(percent_decode_str(&pair).collect::<Vec<u8>>());
    let mut value = HeaderValue::try_from(format!("Basic {encoded}")).ok()?;
    value.set_sensitive(true);
    Some(value)
}
