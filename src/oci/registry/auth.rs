//! Answers a registry's challenge with the user's Docker or Podman credentials.

use docker_credential::{CredentialRetrievalError as Unstored, DockerCredential};
use reqwest::blocking::{Client, RequestBuilder};
use serde::Deserialize;
use url::Url;

use crate::base::error::{Error, Result};
use crate::base::report;
use crate::net::{Failure, is_loopback, is_passing, pause};
use crate::oci::descriptor::{parse, read_document};

/// The name under which Docker keeps the credentials of its own registry.
const DOCKER_HUB: (&str, &str) = ("index.docker.io", "https://index.docker.io/v1/");

#[derive(Clone, Default)]
pub enum Authorization {
    #[default]
    None,
    Basic(String, String),
    Bearer(String),
}

pub struct Login<'a> {
    pub client: &'a Client,
    pub registry: &'a str,
    pub scope: String,
    pub plain_http: bool,
}

impl Authorization {
    pub fn sign(&self, request: RequestBuilder) -> RequestBuilder {
        match self {
            Self::None => request,
            Self::Basic(user, password) => request.basic_auth(user, Some(password)),
            Self::Bearer(token) => request.bearer_auth(token),
        }
    }
}

impl Login<'_> {
    pub fn answer(&self, header: &str) -> Result<Authorization, Failure> {
        let challenges = http_auth::parse_challenges(header).unwrap_or_default();
        let bearer = challenges.iter().find(|challenge| challenge.scheme.eq_ignore_ascii_case("bearer"));
        let (basic, identity) = match self.credential() {
            Some(DockerCredential::UsernamePassword(user, password)) => {
                (Authorization::Basic(user, password), None)
            }
            Some(DockerCredential::IdentityToken(token)) => (Authorization::None, Some(token)),
            None => (Authorization::None, None),
        };
        let Some(bearer) = bearer else { return Ok(basic) };
        let parameter = |name: &str| {
            let found = bearer.params.iter().find(|(key, _)| key.eq_ignore_ascii_case(name));
            found.map(|(_, value)| value.to_unescaped()).unwrap_or_default()
        };
        let realm = Url::parse(&parameter("realm")).ok();
        let realm = realm
            .filter(|realm| realm.scheme() == "https" || self.plain_http || is_loopback(realm))
            .ok_or_else(|| Error::new("the registry names no token service that uses HTTPS"))?;
        let service = parameter("service");
        let mut fields = vec![("service", &*service), ("scope", &self.scope)];
        self.token(match &identity {
            None => basic.sign(self.client.get(realm).query(&fields)),
            Some(token) => {
                fields.extend([
                    ("grant_type", "refresh_token"),
                    ("client_id", "cuclang"),
                    ("refresh_token", token),
                ]);
                self.client.post(realm).form(&fields)
            }
        })
    }

    pub fn refusal(&self) -> Error {
        Error::new(format!("{} refused the credentials, or there are none for {}", self.registry, self.scope))
            .hint(format!("run `docker login {0}` or `podman login {0}`", self.registry))
    }

    fn token(&self, request: RequestBuilder) -> Result<Authorization, Failure> {
        #[derive(Deserialize)]
        struct Granted {
            token: Option<String>,
            access_token: Option<String>,
        }
        let response = request.send().map_err(Failure::of_request)?;
        let answer = format!("the registry's token service answered {}", response.status());
        match response.status() {
            status if status.is_success() => {}
            status if is_passing(status) => {
                return Err(Failure::Passing(Error::new(answer), pause(&response)));
            }
            _ => return Err(self.refusal().because(answer).into()),
        }
        // A parser's message could quote the token.
        let granted = parse::<Granted>(&read_document(response)?).ok();
        let token = granted.and_then(|granted| granted.token.or(granted.access_token));
        token
            .map(Authorization::Bearer)
            .ok_or_else(|| Error::new("the registry's token service gave no token").into())
    }

    fn credential(&self) -> Option<DockerCredential> {
        let server = if self.registry == DOCKER_HUB.0 { DOCKER_HUB.1 } else { self.registry };
        for source in [docker_credential::get_credential, docker_credential::get_podman_credential] {
            match source(server) {
                Ok(credential) => return Some(credential),
                Err(
                    Unstored::NoCredentialConfigured | Unstored::ConfigNotFound | Unstored::ConfigReadError,
                ) => {}
                Err(Unstored::HelperFailure { stdout, .. }) if stdout.contains("credentials not found") => {}
                // A helper's output could hold a password. The repository may be public.
                Err(_) => report::warn(format_args!(
                    "could not get the stored credentials for {server}; check Docker's config.json and its helper"
                )),
            }
        }
        None
    }
}
