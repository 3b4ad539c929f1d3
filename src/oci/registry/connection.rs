//! A logged-in `oci-client`. It shows no answer's headers, so a request of our own fetches a challenge or a pause.

use std::sync::Mutex;
use std::time::Duration;

use oci_client::errors::OciDistributionError;
use oci_client::secrets::RegistryAuth;
use oci_client::token_cache::RegistryTokenType;
use oci_client::{Client, RegistryOperation};
use reqwest::StatusCode;
use reqwest::blocking::{RequestBuilder, Response};
use reqwest::header::{ACCEPT, WWW_AUTHENTICATE};
use tokio::runtime::{Builder, Runtime};
use url::Url;

use super::Access;
use super::auth::{Login, sign};
use super::refusal::Refusal;
use crate::base::error::{Error, Result};
use crate::net::{Failure, Network, header, pause};
use crate::oci::descriptor::{MANIFEST_TYPES, Reference};

pub struct Connection<'a> {
    login: Login<'a>,
    /// The repository's address.
    base: Url,
    runtime: Runtime,
    /// A client keeps its first credentials, so each login makes a new one.
    session: Mutex<(RegistryAuth, Client)>,
}

impl<'a> Connection<'a> {
    pub fn open(network: &'a Network, reference: &'a Reference, access: Access) -> Result<Self, Failure> {
        let login = Login { network, http: network.registry_client()?, reference, access };
        let address = |scheme| {
            Url::parse(&format!("{scheme}://{}/v2/", reference.resolve_registry()))
                .map_err(|error| Error::foreign(&error))
        };
        let ping = |url: Url| login.http.get(url.clone()).send().map(|answer| (url, answer));
        // A server that speaks only TLS answers a plain request with 400, or not at all.
        let plain = Some(address("http")?)
            .filter(|url| network.allows_plain_http(url))
            .and_then(|url| ping(url).ok());
        let (root, answer) = match plain.filter(|(_, answer)| answer.status() != StatusCode::BAD_REQUEST) {
            Some(answered) => answered,
            None => ping(address("https")?).map_err(Failure::of_request)?,
        };
        let base =
            root.join(&format!("./{}/", reference.repository())).map_err(|error| Error::foreign(&error))?;
        let auth = challenge(&answer, &base).map_or(Ok(RegistryAuth::Anonymous), |it| login.answer(it))?;
        let runtime = Builder::new_multi_thread().enable_all().build().map_err(Error::from)?;
        let session = Mutex::new(runtime.block_on(session(&login, &base, auth))?);
        Ok(Self { login, base, runtime, session })
    }

    pub fn client(&self) -> Client {
        self.session.lock().expect("no holder panics").1.clone()
    }

    /// Runs a call of the client's to its end.
    pub fn wait<T>(
        &self,
        limit: Duration,
        call: impl Future<Output = Result<T, OciDistributionError>>,
    ) -> Result<T, Failure> {
        let finished = self.runtime.block_on(async { tokio::time::timeout(limit, call).await });
        let finished =
            finished.map_err(|_| Failure::Passing(Error::new("the registry has stalled"), None))?;
        finished.or_else(|error| Err(self.failure(Refusal::of_client(error)?)))
    }

    pub fn get_manifest(&self, name: &str) -> Result<Response, Failure> {
        let response = self.send(self.manifest_request(name))?;
        match response.status().is_success() {
            true => Ok(response),
            false => Err(self.failure(Refusal::of_response(response))),
        }
    }

    fn manifest_request(&self, name: &str) -> RequestBuilder {
        self.login
            .http
            .get(format!("{}manifests/{name}", self.base))
            .header(ACCEPT, MANIFEST_TYPES.join(", "))
    }

    /// A request that needs the same rights as the work.
    fn probe(&self) -> RequestBuilder {
        let reference = self.login.reference;
        match self.login.access {
            Access::Pull => self.manifest_request(reference.digest().or(reference.tag()).unwrap_or("latest")),
            Access::Push => self.login.http.post(format!("{}blobs/uploads/", self.base)).body(""),
        }
    }

    fn send(&self, request: RequestBuilder) -> Result<Response, Failure> {
        let auth = self.session.lock().expect("no holder panics").0.clone();
        sign(&auth, request).send().map_err(Failure::of_request)
    }

    fn failure(&self, refusal: Refusal) -> Failure {
        let error = refusal.error(self.login.reference);
        match refusal.status {
            StatusCode::UNAUTHORIZED => {
                self.log_in_again().err().unwrap_or(Failure::Passing(error, Some(Duration::ZERO)))
            }
            status => {
                let asked = || self.send(self.probe()).ok().as_ref().and_then(pause);
                let pause =
                    refusal.pause.or_else(|| (status == StatusCode::TOO_MANY_REQUESTS).then(asked).flatten());
                Failure::of_status(
                    status,
                    pause,
                    error.hint("check the name, and that your account may use this repository"),
                )
            }
        }
    }

    /// A token may have run out, or only this repository may ask for one.
    fn log_in_again(&self) -> Result<(), Failure> {
        let answer = self.send(self.probe())?;
        let Some(challenge) = challenge(&answer, &self.base) else { return Ok(()) };
        let session =
            self.runtime.block_on(session(&self.login, &self.base, self.login.answer(challenge)?))?;
        *self.session.lock().expect("no holder panics") = session;
        match self.send(self.probe())?.status() {
            StatusCode::UNAUTHORIZED => Err(self.login.refusal().into()),
            _ => Ok(()),
        }
    }
}

/// Only the registry's own host may ask for credentials.
fn challenge<'r>(answer: &'r Response, base: &Url) -> Option<&'r str> {
    let is_own = answer.status() == StatusCode::UNAUTHORIZED && answer.url().origin() == base.origin();
    is_own.then(|| header(answer, WWW_AUTHENTICATE).unwrap_or_default())
}

async fn session(login: &Login<'_>, base: &Url, auth: RegistryAuth) -> Result<(RegistryAuth, Client)> {
    let client = login.network.oci_client(base)?;
    if auth != RegistryAuth::Anonymous {
        client.store_auth_if_needed(login.reference.resolve_registry(), &auth).await;
    }
    // Else it would fetch a challenge of its own, and send the password wherever that says.
    if let RegistryAuth::Basic(user, password) = &auth {
        for operation in [RegistryOperation::Pull, RegistryOperation::Push] {
            let token = RegistryTokenType::Basic(user.clone(), password.clone());
            client.tokens.insert(login.reference, operation, token).await;
        }
    }
    Ok((auth, client))
}
