//! One repository of an OCI registry: `oci-client`, made blocking, inside cuclang's retries.

mod auth;
mod connection;
mod logins;
mod pull;
mod refusal;

use std::io::{Cursor, Read};
use std::sync::OnceLock;
use std::time::Duration;

use futures_util::stream;
use oci_client::errors::OciDistributionError;
use reqwest::header::{CONTENT_TYPE, HeaderValue};

use crate::base::digest::Digest;
use crate::base::error::{Error, Result};
use crate::base::report;
use crate::net::{Failure, Network, STALL_TIMEOUT, header, with_retries};
use crate::oci::descriptor::{Blobs, Descriptor, Reference, read_document};
use connection::Connection;

const UNREACHABLE_HINT: &str =
    "check that the registry is running, and any proxy settings; one without TLS needs --plain-http=HOST";
/// An upload is one request, so its time limit must grow with its size.
const SLOWEST_UPLOAD: u64 = 50_000;
const CHUNK: u64 = 256 << 10;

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
    connection: OnceLock<Result<Connection<'a>>>,
}

impl<'a> Repository<'a> {
    pub fn new(network: &'a Network, reference: &'a Reference, access: Access) -> Self {
        Self { network, reference, access, connection: OnceLock::new() }
    }

    /// What the reference's digest, or else its tag, names.
    pub fn resolve(&self) -> Result<Descriptor> {
        let (found, _) = self.pull_manifest(self.reference.digest().unwrap_or(self.tag()))?;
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
    pub fn push_blob(
        &self,
        name: &str,
        blob: &Descriptor,
        open: impl Fn() -> Result<Box<dyn Read + Send>>,
    ) -> Result<()> {
        let digest = blob.digest.to_string();
        let time = 2 * STALL_TIMEOUT + Duration::from_secs(blob.size / SLOWEST_UPLOAD);
        self.attempt(|connection| {
            let client = connection.client();
            // If this fails, the upload will too, and its answer says why.
            if let Ok(true) = connection.wait(STALL_TIMEOUT, client.blob_exists(self.reference, &digest)) {
                return Ok(());
            }
            report::status("Pushing", format_args!("{name} ({})", indicatif::DecimalBytes(blob.size)));
            let chunks = stream::iter(chunks(open()?));
            connection
                .wait(time, client.push_blob_stream(self.reference, chunks, &digest, Some(blob.size)))
                .map(drop)
        })
        .map_err(|error| error.context(format!("could not push {name}")))
    }

    /// Stores a manifest under its digest, or under the reference's tag.
    pub fn push_manifest(&self, manifest: &Descriptor, bytes: &[u8], is_tagged: bool) -> Result<()> {
        let name = if is_tagged { self.tag().to_owned() } else { manifest.digest.to_string() };
        // Given a digest as such, oci-client panics if the answer has no Location.
        let target =
            Reference::with_tag(self.reference.registry().into(), self.reference.repository().into(), name);
        let media_type =
            HeaderValue::try_from(&manifest.media_type).map_err(|error| Error::foreign(&error))?;
        self.attempt(|connection| {
            let client = connection.client();
            connection
                .wait(STALL_TIMEOUT, client.push_manifest_raw(&target, bytes.to_vec(), media_type.clone()))
                .map(drop)
        })
    }

    /// oci-client would drop the media type, and read a body of any length.
    fn pull_manifest(&self, name: &str) -> Result<(Descriptor, Vec<u8>)> {
        self.attempt(|connection| {
            let response = connection.get_manifest(name)?;
            let media_type = header(&response, CONTENT_TYPE).and_then(|text| text.split(';').next());
            let media_type = media_type.unwrap_or_default().trim().to_owned();
            let bytes = read_document(response)?;
            Ok((Descriptor::new(&media_type, Digest::of_bytes(&bytes), bytes.len() as u64), bytes))
        })
    }

    fn tag(&self) -> &str {
        self.reference.tag().unwrap_or("latest")
    }

    fn attempt<T>(&self, mut work: impl FnMut(&Connection) -> Result<T, Failure>) -> Result<T> {
        let open =
            || with_retries(UNREACHABLE_HINT, || Connection::open(self.network, self.reference, self.access));
        let connection = self.connection.get_or_init(open).as_ref().map_err(Error::clone)?;
        with_retries(UNREACHABLE_HINT, || work(connection))
    }
}

impl Blobs for Repository<'_> {
    fn open(&self, blob: &Descriptor) -> Result<Box<dyn Read + '_>> {
        Ok(match blob.is_manifest() {
            true => Box::new(Cursor::new(self.pull_manifest(&blob.digest.to_string())?.1)),
            false => Box::new(pull::Pull::start(self, blob)?),
        })
    }
}

fn chunks(mut bytes: impl Read) -> impl Iterator<Item = Result<bytes::Bytes, OciDistributionError>> {
    std::iter::from_fn(move || {
        let mut chunk = Vec::with_capacity(CHUNK as usize);
        let count = bytes.by_ref().take(CHUNK).read_to_end(&mut chunk).map_err(Into::into);
        count.map(|count| (count > 0).then(|| chunk.into())).transpose()
    })
}
