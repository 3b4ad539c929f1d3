//! The credentials that `docker login` and `podman login` have stored.

use std::env;
use std::path::{Path, PathBuf};

use docker_credential::{CredentialRetrievalError as Unstored, DockerCredential};

use crate::base::report;
use crate::oci::descriptor::Reference;

/// The name under which Docker keeps the credentials of its own registry.
const DOCKER_HUB: (&str, &str) = ("index.docker.io", "https://index.docker.io/v1/");

/// In each file, the login for the longest part of the repository's name counts.
pub fn stored(reference: &Reference) -> Option<DockerCredential> {
    let host = reference.resolve_registry();
    let whole = format!("{}/{}", reference.registry(), reference.repository());
    let paths = Path::new(&whole).ancestors().filter_map(Path::to_str).filter(|path| path.contains('/'));
    let paths: Vec<_> = paths.collect();
    let host = if host == DOCKER_HUB.0 { DOCKER_HUB.1 } else { host };
    files().filter_map(|file| std::fs::read(file).ok()).find_map(|text| {
        let config: serde_json::Value = serde_json::from_slice(&text).ok()?;
        let key = paths.iter().copied().find(|path| !config["auths"][path].is_null()).unwrap_or(host);
        match docker_credential::get_credential_from_reader(&text[..], key) {
            Ok(credential) => return Some(credential),
            Err(Unstored::NoCredentialConfigured | Unstored::ConfigReadError) => {}
            Err(Unstored::HelperFailure { stdout, .. }) if stdout.contains("credentials not found") => {}
            // A helper's output could hold a password. The repository may be public.
            Err(_) => report::warn(format_args!(
                "could not get the stored credentials for {key}; check Docker's config.json and its helper"
            )),
        }
        None
    })
}

/// In the order of containers-auth.json(5).
fn files() -> impl Iterator<Item = PathBuf> {
    let named = |variable| env::var_os(variable).filter(|path| !path.is_empty()).map(PathBuf::from);
    let podman = [dirs::runtime_dir(), dirs::config_dir()].map(|dir| Some(dir?.join("containers/auth.json")));
    let docker = named("DOCKER_CONFIG").or(dirs::home_dir().map(|home| home.join(".docker")));
    [named("REGISTRY_AUTH_FILE")]
        .into_iter()
        .chain(podman)
        .chain([docker.map(|dir| dir.join("config.json"))])
        .flatten()
}
