//! Where bytes come from: a source's own address or a mirror, or nowhere when offline.

mod addresses;
mod config;
mod credentials;
mod download;
mod request;
mod retry;
pub mod source;

use std::path::{self, PathBuf};
use std::sync::OnceLock;
use std::time::Duration;

use reqwest_middleware::ClientWithMiddleware;
use url::{Host, Url};

use crate::base::digest::Digest;
use crate::base::error::{Error, Result};

use addresses::Addresses;
pub use addresses::{channels_address, is_fetchable, own_address};
pub use config::Config;
use credentials::Credentials;
pub use credentials::without_query;
pub use download::{Download, Expected};
pub use retry::{Failure, header, is_passing, pause, with_retries};

const CONNECT_TIMEOUT: Duration = Duration::from_secs(10);
const STALL_TIMEOUT: Duration = Duration::from_secs(30);
pub const UNREACHABLE_HINT: &str = "check the network, any HTTPS_PROXY, HTTP_PROXY or CUCLANG_MIRROR, and `proxy`, `certificates` and [mirrors] in your configuration";

pub struct Network {
    config: Config,
    credentials: Credentials,
    pub addresses: Addresses,
    pub offline: bool,
    /// Whether registries beyond this machine may be reached without TLS.
    pub plain_http: bool,
    /// Archives that are already here, each with a name that ends in its SHA-256.
    pub local_archives: Vec<PathBuf>,
    /// Built on first use: loading the system's certificates costs more than a warm `run`.
    client: OnceLock<Result<reqwest::blocking::Client>>,
}

impl Network {
    pub fn new(config: Config, mirror: Option<&str>, offline: bool) -> Result<Self> {
        let mut credentials = Credentials::new(&config.tokens);
        Ok(Self {
            addresses: Addresses::new(mirror, &config.mirrors, &mut credentials)?,
            config,
            credentials,
            offline,
            plain_http: false,
            local_archives: Vec::new(),
            client: OnceLock::new(),
        })
    }

    pub fn local_archive(&self, sha256: Digest) -> Option<Url> {
        let file =
            self.local_archives.iter().find(|file| file.to_string_lossy().ends_with(&sha256.to_string()))?;
        Url::from_file_path(path::absolute(file).ok()?).ok()
    }

    pub fn registry_client(&self) -> Result<reqwest::blocking::Client> {
        if self.offline {
            return Err(Error::new("this needs a registry, and --offline forbids that"));
        }
        self.client().cloned()
    }

    pub fn index_client(&self) -> Result<ClientWithMiddleware> {
        let client =
            self.builder()?.read_timeout(STALL_TIMEOUT).build().map_err(|error| Error::foreign(&error))?;
        Ok(reqwest_middleware::ClientBuilder::new(client)
            .with(retry::middleware())
            .with(self.credentials.clone())
            .build())
    }

    /// Digests and ranges are of the bytes as stored. HTTP/1.1 gives each transfer a connection of
    /// its own, so that one that waits for the decoder holds up no other.
    fn client(&self) -> Result<&reqwest::blocking::Client> {
        let build = || {
            let verbatim = self.builder()?.no_gzip().no_deflate().http1_only();
            let client = reqwest::blocking::ClientBuilder::from(verbatim).timeout(STALL_TIMEOUT);
            client.build().map_err(|error| Error::foreign(&error))
        };
        self.client.get_or_init(build).as_ref().map_err(Error::clone)
    }

    fn builder(&self) -> Result<reqwest::ClientBuilder> {
        let builder = reqwest::Client::builder().user_agent(concat!("cuclang/", env!("CARGO_PKG_VERSION")));
        self.config.apply(builder.referer(false).connect_timeout(CONNECT_TIMEOUT))
    }
}

pub fn is_loopback(url: &Url) -> bool {
    match url.host() {
        Some(Host::Domain(name)) => name == "localhost",
        Some(Host::Ipv4(address)) => address.is_loopback(),
        Some(Host::Ipv6(address)) => address.is_loopback(),
        None => false,
    }
}
