//! Where bytes come from: a source's own address or a mirror, or nowhere when offline.

mod addresses;
mod config;
mod credentials;
mod download;
mod request;
mod retry;
mod shards;
pub mod source;

use std::path::{self, PathBuf};
use std::sync::OnceLock;
use std::time::Duration;

use oci_client::client::{ClientConfig, ClientProtocol};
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
pub use retry::{Failure, header, pause, with_retries};

const CONNECT_TIMEOUT: Duration = Duration::from_secs(10);
const USER_AGENT: &str = concat!("cuclang/", env!("CARGO_PKG_VERSION"));
pub const STALL_TIMEOUT: Duration = Duration::from_secs(30);
pub const UNREACHABLE_HINT: &str = "check the network, any HTTPS_PROXY, HTTP_PROXY or CUCLANG_MIRROR, and `proxy`, `certificates` and [mirrors] in your configuration";

pub struct Network {
    config: Config,
    credentials: Credentials,
    pub addresses: Addresses,
    pub offline: bool,
    /// The registries and token services beyond this machine that may be reached without TLS.
    pub plain_http: Vec<String>,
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
            plain_http: Vec::new(),
            local_archives: Vec::new(),
            client: OnceLock::new(),
        })
    }

    pub fn local_archive(&self, sha256: Digest) -> Option<Url> {
        let file =
            self.local_archives.iter().find(|file| file.to_string_lossy().ends_with(&sha256.to_string()))?;
        Url::from_file_path(path::absolute(file).ok()?).ok()
    }

    pub fn allows_plain_http(&self, url: &Url) -> bool {
        let names = [url.host_str().unwrap_or_default(), url.authority()];
        is_loopback(url) || self.plain_http.iter().any(|host| names.contains(&&*host.to_lowercase()))
    }

    /// It has no limit on reads, which would cut off a long upload.
    pub fn oci_client(&self, registry: &Url) -> Result<oci_client::Client> {
        let config = ClientConfig {
            protocol: if registry.scheme() == "http" { ClientProtocol::Http } else { ClientProtocol::Https },
            use_monolithic_push: true,
            connect_timeout: Some(CONNECT_TIMEOUT),
            user_agent: USER_AGENT,
            ..self.config.for_oci_client()?
        };
        config.try_into().map_err(|error| Error::root_of(&error))
    }

    pub fn registry_client(&self) -> Result<&reqwest::blocking::Client> {
        if self.offline {
            return Err(Error::new("this needs a registry, and --offline forbids that"));
        }
        self.client()
    }

    pub fn index_client(&self) -> Result<ClientWithMiddleware> {
        let client =
            self.builder()?.read_timeout(STALL_TIMEOUT).build().map_err(|error| Error::foreign(&error))?;
        Ok(reqwest_middleware::ClientBuilder::new(client)
            .with(shards::Optional)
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
        let builder = reqwest::Client::builder().user_agent(USER_AGENT);
        self.config.apply(builder.referer(false).connect_timeout(CONNECT_TIMEOUT))
    }
}

fn is_loopback(url: &Url) -> bool {
    match url.host() {
        Some(Host::Domain(name)) => name == "localhost",
        Some(Host::Ipv4(address)) => address.is_loopback(),
        Some(Host::Ipv6(address)) => address.is_loopback(),
        None => false,
    }
}
