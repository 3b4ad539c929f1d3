//! One archive as a stream of bytes that outlives broken connections and killed runs.

use std::io::{self, BufReader, Read, Write};
use std::path::Path;

use fs_err as fs;
use indicatif::ProgressBar;
use sha2::{Digest as _, Sha256};
use url::Url;

use super::request::{Answer, Body};
use super::{Failure, Network, UNREACHABLE_HINT, with_retries, without_query};
use crate::base::digest::Digest;
use crate::base::error::{Error, Result};
use crate::base::files::CHUNK;

pub struct Expected<'a> {
    /// It advances as bytes are read.
    pub bar: &'a ProgressBar,
    pub url: Url,
    pub size: u64,
    pub sha256: Digest,
    pub mismatch_hint: &'static str,
}

/// Yields what the spool file already holds, then the rest from the server, which it appends to
/// the spool. The bytes are untrusted until [`Download::verify`] succeeds.
pub struct Download<'a> {
    network: &'a Network,
    expected: &'a Expected<'a>,
    spool: fs::File,
    /// The length of the spool when this download began.
    inherited: u64,
    position: u64,
    hasher: Sha256,
    body: Option<Box<dyn Read>>,
    /// Kept aside because decoders mangle the errors that pass through them.
    failure: Option<Error>,
    corrupt: bool,
}

impl<'a> Download<'a> {
    pub fn open(network: &'a Network, expected: &'a Expected, spool: &Path) -> Result<Self> {
        let spool = fs::OpenOptions::new().read(true).append(true).create(true).open(spool)?;
        Ok(Self {
            network,
            expected,
            inherited: spool.metadata()?.len(),
            spool,
            position: 0,
            hasher: Sha256::new(),
            body: None,
            failure: None,
            corrupt: false,
        })
    }

    /// Whether bad bytes may have come from an earlier run, and so a fresh start may succeed.
    pub fn deserves_restart(&self) -> bool {
        self.corrupt && self.inherited > 0
    }

    /// Reads to the end and checks the size and digest. A spool that cannot be resumed is deleted.
    pub fn verify(&mut self) -> Result<()> {
        let _ = io::copy(&mut BufReader::with_capacity(CHUNK, &mut *self), &mut io::sink());
        let outcome = match self.failure.take() {
            Some(failure) => Err(failure),
            None => self.check_digest(),
        };
        if outcome.is_err() && (self.corrupt || self.position == 0) {
            fs::remove_file(self.spool.path())?;
        }
        outcome
    }

    fn check_digest(&mut self) -> Result<()> {
        let found = Digest(self.hasher.finalize_reset().into());
        let locked = self.expected.sha256;
        if found == locked {
            return Ok(());
        }
        Err(self.mismatch(format!("its SHA-256 is {found}, not {locked}")))
    }

    fn mismatch(&mut self, cause: String) -> Error {
        self.corrupt = true;
        let Expected { url, mismatch_hint, .. } = self.expected;
        Error::new(format!("{} is not the pinned file", without_query(url)))
            .because(cause)
            .hint(*mismatch_hint)
    }

    fn advance(&mut self, buffer: &mut [u8]) -> Result<usize> {
        let count = if self.position < self.inherited {
            self.spool.read(buffer)?
        } else if self.position >= self.expected.size && self.body.is_none() {
            0
        } else {
            let count = with_retries(UNREACHABLE_HINT, || self.receive(buffer))?;
            self.spool.write_all(&buffer[..count])?;
            count
        };
        self.hasher.update(&buffer[..count]);
        self.position += count as u64;
        if self.position > self.expected.size {
            return Err(self.mismatch(format!("it is longer than the locked {} bytes", self.expected.size)));
        }
        self.expected.bar.inc(count as u64);
        Ok(count)
    }

    fn receive(&mut self, buffer: &mut [u8]) -> Result<usize, Failure> {
        let mut body = match self.body.take() {
            Some(body) => body,
            None => self.connect()?,
        };
        match body.read(buffer) {
            Ok(0) | Err(_) if self.position == self.expected.size => Ok(0),
            Ok(0) => Err(Failure::passing(&io::Error::from(io::ErrorKind::UnexpectedEof))),
            Ok(count) => {
                self.body = Some(body);
                Ok(count)
            }
            Err(error) => Err(Failure::passing(&error)),
        }
    }

    /// Opens the archive at the current position.
    fn connect(&mut self) -> Result<Box<dyn Read>, Failure> {
        let Expected { url, size: locked, .. } = self.expected;
        let Body { mut bytes, start, size } = match self.network.open(url, self.position)? {
            Answer::Found(body) => body,
            Answer::Missing(error) => return Err(error.hint(MISSING_HINT).into()),
            Answer::TooShort => {
                return Err(self.mismatch("it is shorter than the locked size".into()).into());
            }
        };
        if let Some(size) = size.filter(|size| size != locked) {
            let error = self.mismatch(format!("it has {size} bytes, but the lock has {locked}"));
            // A proxy's log-in page says nothing against what has arrived so far.
            self.corrupt = false;
            return Err(error.into());
        }
        // A server that ignores ranges sends again what has been read.
        io::copy(&mut bytes.by_ref().take(self.position - start), &mut io::sink())
            .map_err(|error| Failure::passing(&error))?;
        Ok(bytes)
    }
}

impl Read for Download<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        if buffer.is_empty() {
            return Ok(0);
        }
        if self.failure.is_none() {
            match self.advance(buffer) {
                Ok(count) => return Ok(count),
                Err(failure) => self.failure = Some(failure),
            }
        }
        Err(io::Error::other("the download failed"))
    }
}

const MISSING_HINT: &str = "check any mirror, which `cuclang mirror DIR` fills; if the file has been withdrawn, run `cuclang lock --update`";
