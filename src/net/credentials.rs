//! Secrets, and the addresses that each belongs to.
//!
//! They join a request only as it is sent, so the addresses that get printed and cached hold none.

use std::collections::BTreeMap;
use std::sync::OnceLock;

use base64::prelude::{BASE64_STANDARD, Engine};
use http::Extensions;
use netrc::Netrc;
use percent_encoding::percent_decode_str;
use reqwest::header::{AUTHORIZATION, HeaderMap, HeaderValue};
use reqwest_middleware::{Middleware, Next};
use url::Url;

use super::is_loopback;
use crate::base::report;

#[derive(Clone)]
pub struct Credentials {
    mirrors: Vec<Mirror>,
    tokens: BTreeMap<String, String>,
    netrc: OnceLock<BTreeMap<String, Option<HeaderValue>>>,
}

#[derive(Clone)]
struct Mirror {
    shown: Url,
    /// It may have a query, or a conda token in its path.
    real: Url,
    login: Option<HeaderValue>,
}

impl Credentials {
    pub fn new(tokens: &BTreeMap<String, String>) -> Self {
        let tokens = tokens.iter().map(|(host, token)| (host.to_lowercase(), token.clone())).collect();
        Self { mirrors: Vec::new(), tokens, netrc: OnceLock::new() }
    }

    /// Takes the secrets out of an address that the user gave.
    pub fn adopt(&mut self, mut real: Url) -> Url {
        let pair = format!("{}:{}", real.username(), real.password().unwrap_or_default());
        let login = (pair != ":").then(|| basic(&percent_decode_str(&pair).collect::<Vec<_>>())).flatten();
        let _ = (real.set_username(""), real.set_password(None));
        real.set_path(&format!("{}/", real.path().trim_end_matches('/')));
        let mut shown = without_query(&real);
        if let Some((before, after)) = real.path().split_once("/t/").filter(|_| real.has_host()) {
            shown.set_path(&format!("{before}/t/***/{}", after.split_once('/').unwrap_or_default().1));
        }
        self.mirrors.push(Mirror { shown: shown.clone(), real, login });
        shown
    }

    /// On a redirect to another origin, the client drops the header.
    pub fn sign(&self, url: &mut Url, headers: &mut HeaderMap) {
        let holding = self.mirrors.iter().filter(|mirror| url.as_str().starts_with(mirror.shown.as_str()));
        let mirror = holding.max_by_key(|mirror| mirror.shown.as_str().len());
        if let Some(Mirror { shown, real, .. }) = mirror {
            url.set_path(&format!("{}{}", real.path(), &url.path()[shown.path().len()..]));
            url.set_query(real.query().or(url.clone().query()));
        }
        let authorization = mirror.and_then(|mirror| mirror.login.clone()).or_else(|| self.of_host(url));
        headers.extend(authorization.map(|value| (AUTHORIZATION, value)));
    }

    fn of_host(&self, url: &Url) -> Option<HeaderValue> {
        // A project may name any address, and must not get a secret sent in the clear.
        let is_users = self.mirrors.iter().any(|mirror| mirror.shown.origin() == url.origin());
        if url.scheme() != "https" && !is_loopback(url) && !is_users {
            return None;
        }
        let host = url.host_str()?;
        let with_port = format!("{host}:{}", url.port_or_known_default()?);
        let token = self.tokens.get(&with_port).or(self.tokens.get(host));
        match token {
            Some(token) => secret(format!("Bearer {}", token.trim().trim_start_matches("Bearer "))),
            None => self.netrc.get_or_init(read_netrc).get(host)?.clone(),
        }
    }
}

#[async_trait::async_trait]
impl Middleware for Credentials {
    async fn handle(
        &self,
        mut request: reqwest::Request,
        extensions: &mut Extensions,
        next: Next<'_>,
    ) -> reqwest_middleware::Result<reqwest::Response> {
        let (shown, mut signed) = (request.url().clone(), request.url().clone());
        self.sign(&mut signed, request.headers_mut());
        *request.url_mut() = signed;
        let response = next.run(request, extensions).await.map_err(|error| error.with_url(shown.clone()))?;
        // The caller prints and caches the address that a response says it came from.
        let (mut parts, body) = http::Response::from(response).into_parts();
        let renamed = reqwest::ResponseBuilderExt::url(http::Response::builder(), shown);
        parts.extensions.extend(renamed.extensions_ref().cloned().unwrap_or_default());
        Ok(http::Response::from_parts(parts, body).into())
    }
}

/// A signed address is as good as a password.
pub fn without_query(url: &Url) -> Url {
    let mut bare = url.clone();
    bare.set_query(None);
    bare.set_fragment(None);
    bare
}

/// The `default` entry is left out, since it would go to any host that a project names.
fn read_netrc() -> BTreeMap<String, Option<HeaderValue>> {
    let Some(file) = Netrc::get_file() else { return BTreeMap::new() };
    // The parser's message could quote a password.
    let netrc = Netrc::from_file(&file)
        .inspect_err(|_| report::warn(format_args!("could not read {}", file.display())));
    let hosts = netrc.into_iter().flat_map(|netrc| netrc.hosts).filter(|(host, _)| host != "default");
    hosts
        .map(|(host, entry)| (host, basic(format!("{}:{}", entry.login, entry.password).as_bytes())))
        .collect()
}

fn basic(pair: &[u8]) -> Option<HeaderValue> {
    secret(format!("Basic {}", BASE64_STANDARD.encode(pair)))
}

fn secret(text: String) -> Option<HeaderValue> {
    let mut value = HeaderValue::try_from(text).ok()?;
    value.set_sensitive(true);
    Some(value)
}
