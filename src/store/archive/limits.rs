//! How much an archive may hold. Each limit is checked before the work that it bounds.

use std::cell::Cell;
use std::io::{self, Read};

use indicatif::HumanBytes;

use crate::base::error::{Error, Result};

const MOST_ENTRIES: u64 = 200_000;
/// An archive may unpack to this much, and to `GREATEST_RATIO` times its own size on top.
const LEAST_ROOM: u64 = 256 << 20;
const GREATEST_RATIO: u64 = 100;
/// The long names and attributes of one entry, which the tar reader holds in memory.
const LONGEST_HEADER: u64 = 64 << 10;
pub const LARGEST_NOTE: u64 = 32 << 20;

pub struct Budget {
    room: u64,
    bytes: u64,
    entries: u64,
}

/// Lets a tar stream be read only as far as the end of the next header.
pub struct Meter(Cell<u64>);

pub struct Metered<'a, R>(&'a Meter, R);

impl Budget {
    pub fn for_archive(size: u64) -> Self {
        Self { room: size.saturating_mul(GREATEST_RATIO).saturating_add(LEAST_ROOM), bytes: 0, entries: 0 }
    }

    pub fn admit_entry(&mut self, size: u64) -> Result<()> {
        self.entries += 1;
        if self.entries > MOST_ENTRIES {
            return Err(Error::new(format!("it has more than {MOST_ENTRIES} entries")));
        }
        self.admit_bytes(size)
    }

    pub fn admit_bytes(&mut self, size: u64) -> Result<()> {
        self.bytes = self.bytes.saturating_add(size);
        if self.bytes > self.room {
            let room = HumanBytes(self.room);
            return Err(Error::new(format!(
                "it unpacks to more than {room}, the limit for an archive of its size"
            )));
        }
        Ok(())
    }
}

impl Meter {
    pub fn new() -> Self {
        Self(LONGEST_HEADER.into())
    }

    pub fn on<R>(&self, stream: R) -> Metered<'_, R> {
        Metered(self, stream)
    }

    /// Returns the size of the header that has just been read.
    pub fn allow_entry(&self, size: u64) -> u64 {
        LONGEST_HEADER.saturating_sub(self.0.replace(size.saturating_add(LONGEST_HEADER)))
    }
}

impl<R: Read> Read for Metered<'_, R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let left = self.0.0.get();
        if left == 0 {
            return Err(io::Error::other(format!(
                "an entry's header is over {}",
                HumanBytes(LONGEST_HEADER)
            )));
        }
        let count = self.1.by_ref().take(left).read(buffer)?;
        self.0.0.set(left - count as u64);
        Ok(count)
    }
}
