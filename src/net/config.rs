//! The user's own settings. A project cannot supply them, so the addresses in them are trusted.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::{env, io};

use oci_client::client::{self as oci, ClientConfig};
use reqwest::{Certificate, NoProxy, Proxy};
use serde::Deserialize;

use crate::base::error::{Error, Result, suggest};
use crate::base::files;
use crate::net::source::Source;

const LARGEST: u64 = 1 << 20;
const KEYS: [&str; 4] = ["proxy", "certificates", "mirrors", "tokens"];

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Config {
    proxy: Option<String>,
    /// PEM files of further certificate authorities.
    certificates: Vec<PathBuf>,
    pub(super) mirrors: BTreeMap<Source, String>,
    /// Bearer tokens, each by its host.
    pub(super) tokens: BTreeMap<String, String>,
}

impl Config {
    /// The default file need not exist.
    pub fn read(named: Option<PathBuf>) -> Result<Self> {
        let is_named = named.is_some();
        let Some(path) = named.or_else(|| Some(dirs::config_dir()?.join("cuclang/config.toml"))) else {
            return Ok(Self::default());
        };
        match files::read_text(&path, LARGEST) {
            Err(error) if !is_named && is_out_of_reach(&error) => Ok(Self::default()),
            text => Self::parse(&path, &text?),
        }
    }

    fn parse(path: &Path, text: &str) -> Result<Self> {
        let invalid = |line: &str| Error::bad_request(format!("{line}{} is not valid", path.display()));
        let mut config: Self = toml::from_str(text).map_err(|error| {
            let line = text[..error.span().unwrap_or_default().start].matches('\n').count() + 1;
            invalid(&format!("line {line} of ")).hint(advice(error.message()))
        })?;
        if let Some(hint) = config.slip() {
            return Err(invalid("").hint(hint));
        }
        config.certificates.iter_mut().for_each(|file| *file = files::resolve(path, &*file));
        Ok(config)
    }

    /// An entry that would never be used. With a misspelt mirror, downloads would go to the public server.
    fn slip(&self) -> Option<String> {
        let mut keys = self.mirrors.keys().map(Source::name).chain(self.tokens.keys().map(String::as_str));
        if let Some(key) = keys.find(|key| KEYS.contains(key)) {
            return Some(format!("put `{key}` before any [table]"));
        }
        let for_mirror = |source: &Source| match source {
            Source::Channel(name) => {
                let meant = Source::FIXED
                    .into_iter()
                    .find(|it| it.name().len() > 8 && strsim::osa_distance(it.name(), name) < 3)?;
                Some(format!("under [mirrors], did you mean `{meant}`?"))
            }
            _ => None,
        };
        let for_tokens = self.tokens.keys().any(|host| host.contains('/'));
        self.mirrors
            .keys()
            .find_map(for_mirror)
            .or(for_tokens.then(|| "a key of [tokens] is a host, with no scheme or path".into()))
    }

    pub(super) fn apply(&self, mut client: reqwest::ClientBuilder) -> Result<reqwest::ClientBuilder> {
        if let Some(address) = &self.proxy {
            let proxy = Proxy::all(address.trim())
                .map_err(|_| Error::bad_request("`proxy` in your configuration is not an address"))?;
            client = client.proxy(proxy.no_proxy(NoProxy::from_env()));
        }
        for file in &self.certificates {
            let found = Certificate::from_pem_bundle(&fs_err::read(file)?).unwrap_or_default();
            if found.is_empty() {
                return Err(Error::bad_request(format!("{} holds no certificate", file.display()))
                    .hint("it must be in PEM form, with lines like -----BEGIN CERTIFICATE-----"));
            }
            client = client.tls_certs_merge(found);
        }
        Ok(client)
    }

    /// The same settings, for a library that builds its own client.
    pub(super) fn for_oci_client(&self) -> Result<ClientConfig> {
        let certificate = |file| {
            fs_err::read(file).map(|data| oci::Certificate { encoding: oci::CertificateEncoding::Pem, data })
        };
        let proxy = self.proxy.as_ref().map(|address| address.trim().to_owned());
        Ok(ClientConfig {
            extra_root_certificates: self.certificates.iter().map(certificate).collect::<io::Result<_>>()?,
            http_proxy: proxy.clone(),
            https_proxy: proxy,
            no_proxy: env::var("NO_PROXY").or(env::var("no_proxy")).ok(),
            ..ClientConfig::default()
        })
    }
}

/// The parser's own message could quote a password.
fn advice(message: &str) -> String {
    match (message.strip_prefix("unknown field `"), message.rsplit_once(", expected ")) {
        (Some(rest), _) => suggest(rest.split('`').next().unwrap_or_default(), KEYS),
        (None, Some((_, "a sequence"))) => "it must be a list, such as [\"ca.pem\"]".into(),
        _ if message.starts_with("invalid type: sequence") => {
            "only `certificates` is a list, and it goes before any [table]".into()
        }
        _ => "each value needs straight quotes, and so does a key that has dots".into(),
    }
}

/// Under `su`, the home folder may still be another user's.
fn is_out_of_reach(error: &io::Error) -> bool {
    use io::ErrorKind::{NotADirectory, NotFound, PermissionDenied};
    matches!(error.kind(), NotFound | NotADirectory | PermissionDenied)
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::super::Network;
    use super::*;
    use cuclang_cc::fuzz::{damaged, seeded};

    const SAMPLE: &str = "proxy = 'http://me:marker@p'\n[mirrors]\nconda-forge = 'https://me:marker@m/t/marker/c?marker'\n\
                          [tokens]\n'h.example' = 'marker'\n";

    proptest! {
        #![proptest_config(seeded())]

        #[test]
        fn no_error_quotes_a_secret(text in damaged(SAMPLE)) {
            let network = Config::parse("config".as_ref(), &text).and_then(|config| Network::new(config, None, true));
            // Only a key is ever named.
            if let Err(error) = network {
                prop_assert!(!error.chain().split(' ').skip(1).any(|word| word.contains("marker")));
            }
        }
    }
}
