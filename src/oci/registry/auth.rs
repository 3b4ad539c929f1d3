//! Answers a registry's challenge. oci-client knows no identity tokens, and would send a password to a token
//! service in the clear.

use docker_credential::DockerCredential;
use oci_client::secrets::RegistryAuth;
use reqwest::blocking::{Client, RequestBuilder};
use serde::Deserialize;
use url::Url;

use super::{Access, logins};
use crate::base::error::{Error, Result};
use crate::net::{Failure, Network, pause};
use crate::oci::descriptor::{Reference, parse, read_document};

pub struct Login<'a> {
    pub network: &'a Network,
    pub http: &'a Client,
    pub reference: &'a Reference,
    pub access: Access,
}

pub fn sign(auth: &RegistryAuth, request: RequestBuilder) -> RequestBuilder {
    match auth {
        RegistryAuth::Anonymous => request,
        RegistryAuth::Basic(user, password) => request.basic_auth(user, Some(password)),
        RegistryAuth::Bearer(token) => request.bearer_auth(token),
    }
}

impl Login<'_> {
    pub fn answer(&self, header: &str) -> Result<RegistryAuth, Failure> {
        let challenges = http_auth::parse_challenges(header).unwrap_or_default();
        let bearer = challenges.iter().find(|challenge| challenge.scheme.eq_ignore_ascii_case("bearer"));
        let (basic, identity) = match logins::stored(self.reference) {
            Some(DockerCredential::UsernamePassword(user, password)) => {
                (RegistryAuth::Basic(user, password), None)
            }
            Some(DockerCredential::IdentityToken(token)) => (RegistryAuth::Anonymous, Some(token)),
            None => (RegistryAuth::Anonymous, None),
        };
        let Some(bearer) = bearer else { return Ok(basic) };
        let parameter = |name: &str| {
            let found = bearer.params.iter().find(|(key, _)| key.eq_ignore_ascii_case(name));
            found.map(|(_, value)| value.to_unescaped()).unwrap_or_default()
        };
        let realm = Url::parse(&parameter("realm")).ok();
        let realm = realm
            .filter(|realm| realm.scheme() == "https" || self.network.allows_plain_http(realm))
            .ok_or_else(|| Error::new("the registry names no token service that uses HTTPS"))?;
        let (service, scope) = (parameter("service"), self.scope());
        let mut fields = vec![("service", &*service), ("scope", &scope)];
        self.token(match &identity {
            None => sign(&basic, self.http.get(realm).query(&fields)),
            Some(token) => {
                fields.extend([
                    ("grant_type", "refresh_token"),
                    ("client_id", "cuclang"),
                    ("refresh_token", token),
                ]);
                self.http.post(realm).form(&fields)
            }
        })
    }

    pub fn refusal(&self) -> Error {
        let registry = self.reference.resolve_registry();
        Error::new(format!("{registry} refused the credentials, or there are none for {}", self.scope()))
            .hint(format!("run `docker login {registry}` or `podman login {registry}`"))
    }

    fn scope(&self) -> String {
        let actions = if self.access == Access::Push { "pull,push" } else { "pull" };
        format!("repository:{}:{actions}", self.reference.repository())
    }

    fn token(&self, request: RequestBuilder) -> Result<RegistryAuth, Failure> {
        #[derive(Deserialize)]
        struct Granted {
            token: Option<String>,
            access_token: Option<String>,
        }
        let response = request.send().map_err(Failure::of_request)?;
        let status = response.status();
        if !status.is_success() {
            let answer = format!("the registry's token service answered {status}");
            return Err(match Failure::of_status(status, pause(&response), Error::new(&answer)) {
                Failure::Lasting(_) => self.refusal().because(answer).into(),
                passing => passing,
            });
        }
        // A parser's message could quote the token.
        let granted = parse::<Granted>(&read_document(response)?).ok();
        let token = granted.and_then(|granted| granted.token.or(granted.access_token));
        token
            .filter(|token| token.bytes().all(|byte| byte.is_ascii_graphic()))
            .map(RegistryAuth::Bearer)
            .ok_or_else(|| Error::new("the registry's token service gave no token").into())
    }
}
