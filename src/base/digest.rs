//! SHA-256 digests.

use std::fmt;
use std::hash::{Hash, Hasher};
use std::io::{self, BufReader, Read, Write};
use std::path::Path;
use std::str::FromStr;

use hex::FromHex;
use serde::{Deserialize, Serialize};
use serde_with::{DeserializeFromStr, SerializeDisplay};
use sha2::{Digest as _, Sha256};

use crate::base::error::Error;
use crate::base::files::CHUNK;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct Digest(#[serde(with = "hex")] pub [u8; 32]);

/// A digest as registries write it, after `sha256:`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, SerializeDisplay, DeserializeFromStr)]
pub struct OciDigest(pub Digest);

/// Hashes and counts the bytes that pass through a reader or a writer.
pub struct Hashing<T> {
    inner: T,
    hasher: Sha256,
    size: u64,
}

impl Digest {
    /// Names a value by its JSON form.
    pub fn of(value: &impl Serialize) -> Self {
        Self::of_bytes(&serde_json::to_vec(value).expect("keys are plain data"))
    }

    /// Names a value too large for JSON. The name may differ between builds of cuclang.
    pub fn of_large(value: &impl Hash) -> Self {
        let mut hashing = Hashing::new(io::sink());
        value.hash(&mut hashing);
        hashing.conclude().0
    }

    pub fn of_bytes(bytes: &[u8]) -> Self {
        Self(Sha256::digest(bytes).into())
    }

    pub fn of_file(path: &Path) -> io::Result<Self> {
        Ok(Hashing::new(fs_err::File::open(path)?).drain()?.0)
    }

    /// The first 128 bits: enough to name a store entry, and short enough to read.
    pub fn short(&self) -> String {
        hex::encode(&self.0[..16])
    }
}

impl<T> Hashing<T> {
    pub fn new(inner: T) -> Self {
        Self { inner, hasher: Sha256::new(), size: 0 }
    }

    /// The digest and the number of the bytes, and what they passed through.
    pub fn conclude(self) -> (Digest, u64, T) {
        (Digest(self.hasher.finalize().into()), self.size, self.inner)
    }

    /// Reads to the end first.
    pub fn drain(mut self) -> io::Result<(Digest, u64, T)>
    where
        T: Read,
    {
        io::copy(&mut BufReader::with_capacity(CHUNK, &mut self), &mut io::sink())?;
        Ok(self.conclude())
    }

    fn note(&mut self, bytes: &[u8]) -> usize {
        self.hasher.update(bytes);
        self.size += bytes.len() as u64;
        bytes.len()
    }
}

impl<R: Read> Read for Hashing<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let count = self.inner.read(buffer)?;
        Ok(self.note(&buffer[..count]))
    }
}

impl<W: Write> Write for Hashing<W> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        let count = self.inner.write(bytes)?;
        Ok(self.note(&bytes[..count]))
    }

    fn flush(&mut self) -> io::Result<()> {
        self.inner.flush()
    }
}

impl Hasher for Hashing<io::Sink> {
    fn write(&mut self, bytes: &[u8]) {
        self.note(bytes);
    }

    fn finish(&self) -> u64 {
        unreachable!("`Hash` only writes")
    }
}

impl fmt::Display for Digest {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&hex::encode(self.0))
    }
}

impl fmt::Display for OciDigest {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "sha256:{}", self.0)
    }
}

impl FromStr for Digest {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self, Error> {
        FromHex::from_hex(text).map(Self).map_err(|_| {
            Error::bad_request(format!("{text:?} is not a SHA-256"))
                .hint("give the 64 digits and letters that `sha256sum FILE` prints")
        })
    }
}

impl FromStr for OciDigest {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self, Error> {
        let digest = text.strip_prefix("sha256:").and_then(|hex| hex.parse().ok());
        digest.map(Self).ok_or_else(|| Error::new(format!("{text:?} is not a SHA-256 digest")))
    }
}
