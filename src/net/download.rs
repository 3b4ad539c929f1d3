//! One archive as a stream of bytes that outlives broken connections and killed runs.

use std::io::{self, BufReader, Read, Seek, Write};
use std::path::Path;

use fs_err as fs;
use indicatif::ProgressBar;
use reqwest::StatusCode;
use reqwest::blocking::Response;
use reqwest::header::{CONTENT_RANGE, RANGE};
use sha2::{Digest as _, Sha256};
use url::Url;

use super::{Failure, Network, UNREACHABLE_HINT, header, is_passing, pause, with_retries};
use crate::digest::Digest;
use crate::error::{Error, Result};
use crate::report;

const CHUNK: usize = 128 << 10;

pub struct Expected<'a> {
    pub name: &'a str,
    pub url: Url,
    pub size: u64,
    pub sha256: Digest,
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
    bar: Option<ProgressBar>,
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
            bar: None,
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
        Err(self.mismatch(format!("its SHA-256 is {found}, but the lock has {locked}")))
    }

    fn mismatch(&mut self, cause: String) -> Error {
        self.corrupt = true;
        Error::new(format!("{} is not the locked file", self.expected.url)).because(cause).hint(
            "a mirror or proxy may be serving a bad copy; if the lock was edited, restore it or run `cuclang lock --update`",
        )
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
        if let Some(bar) = &self.bar {
            bar.set_position(self.position);
        }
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
        let Expected { name, url, size, .. } = self.expected;
        let local = url.scheme() == "file";
        if self.network.offline && !local {
            let error = Error::new("it is not in the store, and --offline forbids downloading it");
            return Err(Failure::Lasting(error.hint("run this command once without --offline")));
        }
        self.bar.get_or_insert_with(|| report::download(name, *size));
        if local { self.open_file() } else { self.request() }
    }

    fn open_file(&mut self) -> Result<Box<dyn Read>, Failure> {
        let open = || -> io::Result<_> {
            let path = self.expected.url.to_file_path().map_err(|()| io::ErrorKind::InvalidFilename)?;
            let mut file = fs::File::open(path)?;
            file.seek(io::SeekFrom::Start(self.position))?;
            Ok((file.metadata()?.len(), file))
        };
        let (size, file) =
            open().map_err(|error| Failure::Lasting(Error::foreign(&error).hint(MISSING_HINT)))?;
        self.check_size(size)?;
        Ok(Box::new(file))
    }

    fn request(&mut self) -> Result<Box<dyn Read>, Failure> {
        let client = self.network.archive_client()?;
        let mut request = client.get(self.expected.url.clone());
        if self.position > 0 {
            request = request.header(RANGE, format!("bytes={}-", self.position));
        }
        let mut response = request.send().map_err(Failure::of_request)?;
        let resumed = header(&response, CONTENT_RANGE)
            .is_some_and(|range| range.starts_with(&format!("bytes {}-", self.position)));
        let start = match response.status() {
            StatusCode::OK => 0,
            StatusCode::PARTIAL_CONTENT if resumed => self.position,
            StatusCode::RANGE_NOT_SATISFIABLE => {
                return Err(Failure::Lasting(self.mismatch("it is shorter than the locked size".into())));
            }
            _ => return Err(self.refusal(&response)),
        };
        if let Some(length) = response.content_length() {
            self.check_size(start.saturating_add(length))?;
        }
        // A server that ignores ranges sends again what has been read.
        io::copy(&mut response.by_ref().take(self.position - start), &mut io::sink())
            .map_err(|error| Failure::passing(&error))?;
        Ok(Box::new(response))
    }

    fn check_size(&mut self, size: u64) -> Result<(), Failure> {
        let locked = self.expected.size;
        if size == locked {
            return Ok(());
        }
        Err(Failure::Lasting(self.mismatch(format!("it has {size} bytes, but the lock has {locked}"))))
    }

    fn refusal(&self, response: &Response) -> Failure {
        let status = response.status();
        let error = Error::new(format!("{} answered {status}", self.expected.url));
        match status.as_u16() {
            _ if is_passing(status) => Failure::Passing(error, pause(response)),
            404 | 410 => Failure::Lasting(error.hint(MISSING_HINT)),
            _ => {
                Failure::Lasting(error.hint("check CUCLANG_MIRROR, its credentials, and any proxy settings"))
            }
        }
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

const MISSING_HINT: &str = "fill a mirror with `cuclang mirror DIR`; if the channel has withdrawn the file, run `cuclang lock --update`";
