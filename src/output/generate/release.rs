//! The published files of this version of cuclang, by which generated files pin it.

use url::Url;

use crate::base::digest::Digest;
use crate::base::error::{Error, Result};
use crate::net::{Network, without_query};

const VERSION: &str = env!("CARGO_PKG_VERSION");
/// The one setting that says where releases are: `repository` in Cargo.toml.
const REPOSITORY: &str = env!("CARGO_PKG_REPOSITORY");
const SCRIPT: &str = "install.sh";
const PROCESSORS: [&str; 2] = ["aarch64", "x86_64"];
const HINT: &str = "serve the files that `scripts/release` writes, and give their address with --release";

pub struct Release {
    /// It ends in a slash.
    address: Url,
    /// Of the install script, which holds those of the archives.
    script: Digest,
    pub archives: Vec<Archive>,
}

pub struct Archive {
    pub processor: &'static str,
    pub url: String,
    pub sha256: Digest,
}

impl Release {
    pub fn read(network: &Network, named: Option<&str>) -> Result<Self> {
        let own = (!REPOSITORY.is_empty()).then(|| format!("{REPOSITORY}/releases/download/v{VERSION}"));
        let address = named.or(own.as_deref());
        let address =
            address.ok_or_else(|| Error::bad_request("this cuclang knows of no release").hint(HINT))?;
        let is_public = |url: &Url| {
            url.scheme().starts_with("http") && !url.authority().contains('@') && *url == without_query(url)
        };
        let address =
            Url::parse(&format!("{}/", address.trim().trim_end_matches('/'))).ok().filter(is_public);
        let address = address.ok_or_else(|| {
            Error::bad_request("the release's address must be an HTTP one, with no password or query")
                .hint("it is written into files that you commit")
        })?;
        let sums =
            network.document(&address.join("SHA256SUMS").expect("it is a plain name"))?.unwrap_or_default();
        let sums = String::from_utf8_lossy(&sums);
        let digest = |name: &str| {
            sums.lines().find_map(|line| line.strip_suffix(name)?.strip_suffix("  ")?.parse().ok())
        };
        let archive = |processor| {
            let name = format!("cuclang-{VERSION}-{processor}-linux.tar.gz");
            Some(Archive { processor, sha256: digest(&name)?, url: format!("{address}{name}") })
        };
        let archives: Vec<_> = PROCESSORS.into_iter().filter_map(archive).collect();
        let script = digest(SCRIPT).filter(|_| !archives.is_empty());
        let script = script
            .ok_or_else(|| Error::new(format!("{address} has no release of cuclang {VERSION}")).hint(HINT))?;
        Ok(Self { address, script, archives })
    }

    /// The lines of a shell that stops at a failure.
    pub fn install_commands(&self, folder: &str) -> Vec<String> {
        let address =
            shlex::try_quote(self.address.as_str().trim_end_matches('/')).expect("an address has no NUL");
        vec![
            format!("export CUCLANG_RELEASE={address}"),
            "script=$(mktemp)".into(),
            format!("curl -fsSL --retry 4 -o \"$script\" \"$CUCLANG_RELEASE/{SCRIPT}\""),
            format!("echo \"{}  $script\" | sha256sum --check --quiet", self.script),
            format!("sh \"$script\" {folder}"),
        ]
    }
}
