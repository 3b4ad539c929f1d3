//! One repository of an OCI registry.

mod auth;

use std::io::{self, Read};
use std::sync::{Mutex, OnceLock};
use std::time::Duration;

use reqwest::blocking::{Body, Client, RequestBuilder, Response};
use reqwest::header::{ACCEPT, CONTENT_TYPE, LOCATION, WWW_AUTHENTICATE};
use reqwest::{Method, StatusCode};
use serde_json::Value;
use url::Url;

use crate::base::digest::Digest;
use crate::base::error::{Error, Result};
use crate::base::report;
use crate::net::{Failure, Network, header, is_loopback, is_passing, pause, with_retries};
use crate::oci::descriptor::{self, Blobs, Descriptor, Reference, parse, read_document};
use auth::{Authorization, Login};

const MANIFEST_TYPES: [&str; 4] =
    [descriptor::INDEX, descriptor::MANIFEST, descriptor::DOCKER_INDEX, descriptor::DOCKER_MANIFEST];
const UNREACHABLE_HINT: &str =
    "check that the registry is running, and any proxy settings; one without TLS needs --plain-http";
/// An upload is one request, so its time limit must grow with its size.
const SLOWEST_UPLOAD: u64 = 50_000;
const LEAST_UPLOAD_TIME: Duration = Duration::from_secs(60);

#[derive(Clone, Copy, PartialEq)]
pub enum Access {
    Pull,
    Push,
}

pub struct Repository<'a> {
    network: &'a Network,
    reference: &'a Reference,
    access: Access,
    /// Made on first use, so that what the store already holds needs no network.
    connection: OnceLock<(Client, Url)>,
    authorization: Mutex<Authorization>,
}

impl<'a> Repository<'a> {
    pub fn new(network: &'a Network, reference: &'a Reference, access: Access) -> Self {
        Self { network, reference, access, connection: OnceLock::new(), authorization: Mutex::default() }
    }

    /// What the reference's digest, or else its tag, names.
    pub fn resolve(&self) -> Result<Descriptor> {
        let name = self.reference.digest().unwrap_or(self.tag());
        let response = with_retries(UNREACHABLE_HINT, || self.get(&format!("manifests/{name}")))?;
        let media_type = header(&response, CONTENT_TYPE).unwrap_or_default().to_owned();
        let bytes = read_document(response)?;
        let found = Descriptor::new(&media_type, Digest::of_bytes(&bytes), bytes.len() as u64);
        if !found.is_manifest()
            || self.reference.digest().is_some_and(|asked| asked != found.digest.to_string())
        {
            return Err(Error::new(format!(
                "the registry did not answer with the manifest of {}",
                self.reference
            )));
        }
        Ok(found)
    }

    /// Uploads a blob in one request, which every registry takes, unless it is already there.
    pub fn push_blob(&self, name: &str, blob: &Descriptor, body: impl Fn() -> Result<Body>) -> Result<()> {
        with_retries(UNREACHABLE_HINT, || {
            let present = self.send(Method::HEAD, self.url(&format!("blobs/{}", blob.digest))?, Ok)?;
            if present.status().is_success() {
                return Ok(());
            }
            report::status("Pushing", format_args!("{name} ({})", indicatif::DecimalBytes(blob.size)));
            let started = self.expect(Method::POST, self.url("blobs/uploads/")?, |post| Ok(post.body("")))?;
            let location = header(&started, LOCATION).and_then(|location| started.url().join(location).ok());
            let mut location =
                location.ok_or_else(|| Error::new("the registry gave no address to upload to"))?;
            location.query_pairs_mut().append_pair("digest", &blob.digest.to_string());
            let time = LEAST_UPLOAD_TIME + Duration::from_secs(blob.size / SLOWEST_UPLOAD);
            let upload = |put: RequestBuilder| {
                Ok(put.header(CONTENT_TYPE, "application/octet-stream").timeout(time).body(body()?))
            };
            self.expect(Method::PUT, location, upload).map(drop)
        })
        .map_err(|error| error.context(format!("could not push {name}")))
    }

    /// Stores a manifest under its digest, or under the reference's tag.
    pub fn push_manifest(&self, manifest: &Descriptor, bytes: &[u8], is_tagged: bool) -> Result<()> {
        let name = if is_tagged { self.tag().to_owned() } else { manifest.digest.to_string() };
        let upload =
            |put: RequestBuilder| Ok(put.header(CONTENT_TYPE, &manifest.media_type).body(bytes.to_vec()));
        with_retries(UNREACHABLE_HINT, || {
            self.expect(Method::PUT, self.url(&format!("manifests/{name}"))?, upload).map(drop)
        })
    }

    fn tag(&self) -> &str {
        self.reference.tag().unwrap_or("latest")
    }

    fn get(&self, path: &str) -> Result<Response, Failure> {
        self.expect(Method::GET, self.url(path)?, |get| Ok(get.header(ACCEPT, MANIFEST_TYPES.join(", "))))
    }

    /// Sends a request that must succeed.
    fn expect(
        &self,
        method: Method,
        url: Url,
        finish: impl Fn(RequestBuilder) -> Result<RequestBuilder>,
    ) -> Result<Response, Failure> {
        let response = self.send(method, url, finish)?;
        let (status, pause) = (response.status(), pause(&response));
        if status.is_success() {
            return Ok(response);
        }
        let mut error = Error::new(format!("the registry answered {status} for {}", self.reference));
        let body = read_document(response).and_then(|bytes| parse::<Value>(&bytes)).unwrap_or_default();
        if let Some(message) = body["errors"][0]["message"].as_str() {
            error = error.because(message.escape_debug());
        }
        Err(match is_passing(status) {
            true => Failure::Passing(error, pause),
            false => error.hint("check the name, and that your account may use this repository").into(),
        })
    }

    /// Sends a request, logging in if the registry asks. Only the registry's own host sees credentials.
    fn send(
        &self,
        method: Method,
        url: Url,
        finish: impl Fn(RequestBuilder) -> Result<RequestBuilder>,
    ) -> Result<Response, Failure> {
        let (client, base) = self.connect()?;
        let is_own = url.origin() == base.origin();
        let authorization = || self.authorization.lock().expect("no holder panics");
        let attempt = || {
            let signer = if is_own { authorization().clone() } else { Authorization::None };
            finish(signer.sign(client.request(method.clone(), url.clone())))?
                .send()
                .map_err(Failure::of_request)
        };
        let response = attempt()?;
        if response.status() != StatusCode::UNAUTHORIZED || response.url().origin() != base.origin() {
            return Ok(response);
        }
        let actions = if self.access == Access::Push { "pull,push" } else { "pull" };
        let login = Login {
            client,
            registry: self.reference.resolve_registry(),
            scope: format!("repository:{}:{actions}", self.reference.repository()),
            plain_http: self.network.plain_http,
        };
        let answer = login.answer(header(&response, WWW_AUTHENTICATE).unwrap_or_default())?;
        *authorization() = answer;
        match attempt()? {
            response if response.status() == StatusCode::UNAUTHORIZED => Err(login.refusal().into()),
            response => Ok(response),
        }
    }

    fn url(&self, path: &str) -> Result<Url, Failure> {
        let url = self.connect()?.1.join(&format!("{}/{path}", self.reference.repository()));
        Ok(url.map_err(|error| Error::foreign(&error))?)
    }

    fn connect(&self) -> Result<&(Client, Url), Failure> {
        if let Some(connection) = self.connection.get() {
            return Ok(connection);
        }
        let client = self.network.registry_client()?;
        let address = |scheme| {
            Url::parse(&format!("{scheme}://{}/v2/", self.reference.resolve_registry()))
                .map_err(|error| Error::foreign(&error))
        };
        let plain = address("http")?;
        // A server that speaks only TLS answers a plain request with 400, or not at all.
        let answers =
            || client.get(plain.clone()).send().is_ok_and(|ping| ping.status() != StatusCode::BAD_REQUEST);
        let may_be_plain = self.network.plain_http || is_loopback(&plain);
        let base = if may_be_plain && answers() { plain } else { address("https")? };
        client.get(base.clone()).send().map_err(Failure::of_request)?;
        Ok(self.connection.get_or_init(|| (client, base)))
    }
}

impl Blobs for Repository<'_> {
    fn open(&self, blob: &Descriptor) -> Result<Box<dyn Read + '_>> {
        let kind = if blob.is_manifest() { "manifests" } else { "blobs" };
        let path = format!("{kind}/{}", blob.digest);
        let body = Some(with_retries(UNREACHABLE_HINT, || self.get(&path))?);
        Ok(Box::new(Pull { repository: self, path, position: 0, body }))
    }
}

/// A blob's bytes, which outlive a broken connection.
struct Pull<'a> {
    repository: &'a Repository<'a>,
    path: String,
    position: u64,
    body: Option<Response>,
}

impl Pull<'_> {
    fn receive(&mut self, buffer: &mut [u8]) -> Result<usize, Failure> {
        let mut body = match self.body.take() {
            Some(body) => body,
            None => {
                let mut body = self.repository.get(&self.path)?;
                io::copy(&mut body.by_ref().take(self.position), &mut io::sink())
                    .map_err(|error| Failure::passing(&error))?;
                body
            }
        };
        let count = body.read(buffer).map_err(|error| Failure::passing(&error))?;
        self.position += count as u64;
        self.body = Some(body);
        Ok(count)
    }
}

impl Read for Pull<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        with_retries(UNREACHABLE_HINT, || self.receive(buffer)).map_err(io::Error::other)
    }
}
