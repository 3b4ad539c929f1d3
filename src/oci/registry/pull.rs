//! A blob's bytes, which outlive a broken connection.

use std::io::{self, Read};

use bytes::Bytes;
use futures_util::TryStreamExt;
use oci_client::client::{BlobResponse, SizedStream};

use super::Repository;
use super::connection::Connection;
use crate::base::error::Result;
use crate::net::{Failure, STALL_TIMEOUT};
use crate::oci::descriptor::Descriptor;

pub struct Pull<'r, 'a> {
    repository: &'r Repository<'a>,
    digest: String,
    size: u64,
    /// How many bytes have been taken from the network.
    position: u64,
    /// With the position of its next byte, which is earlier if the registry takes no ranges.
    body: Option<(SizedStream, u64)>,
    unread: Bytes,
}

impl<'r, 'a> Pull<'r, 'a> {
    pub fn start(repository: &'r Repository<'a>, blob: &Descriptor) -> Result<Self> {
        let mut pull = Self {
            repository,
            digest: blob.digest.to_string(),
            size: blob.size,
            position: 0,
            body: None,
            unread: Bytes::new(),
        };
        pull.unread = repository.attempt(|connection| pull.receive(connection))?;
        Ok(pull)
    }

    /// Empty at the end.
    fn receive(&mut self, connection: &Connection) -> Result<Bytes, Failure> {
        let (mut body, mut at) = self.body.take().map_or_else(|| self.request(connection), Ok)?;
        let mut chunk = Bytes::new();
        while at <= self.position {
            let next = async { Ok(body.stream.try_next().await?) };
            let Some(next) = connection.wait(STALL_TIMEOUT, next)? else { return Ok(Bytes::new()) };
            at += next.len() as u64;
            chunk = next;
        }
        let fresh = chunk.split_off(chunk.len() - (at - self.position) as usize);
        (self.position, self.body) = (at, Some((body, at)));
        Ok(fresh)
    }

    fn request(&self, connection: &Connection) -> Result<(SizedStream, u64), Failure> {
        let client = connection.client();
        let rest =
            client.pull_blob_stream_partial(self.repository.reference, &*self.digest, self.position, None);
        Ok(match connection.wait(STALL_TIMEOUT, rest)? {
            BlobResponse::Full(body) => (body, 0),
            BlobResponse::Partial(body) => (body, self.position),
        })
    }
}

impl Read for Pull<'_, '_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        if self.unread.is_empty() && self.position < self.size {
            let repository = self.repository;
            self.unread =
                repository.attempt(|connection| self.receive(connection)).map_err(io::Error::other)?;
        }
        (&self.unread.split_to(buffer.len().min(self.unread.len()))[..]).read(buffer)
    }
}
