//! Compression on every core, whose output does not depend on how many there are.
//!
//! The stream is cut into pieces of a fixed size, and each becomes a gzip member or a zstd frame.
//! Decoders of both formats read such a sequence as one stream.

use std::io::{self, Write};

use itertools::Itertools;
use libdeflater::CompressionLvl;

use crate::base::error::Result;
use crate::base::parallel;

const PIECE: usize = 512 << 10;
const PIECES_PER_BATCH: usize = 16;
const GZIP_LEVEL: i32 = 1;
const ZSTD_LEVEL: i32 = 3;

#[derive(Clone, Copy, Hash, clap::ValueEnum)]
pub enum Compression {
    Gzip,
    Zstd,
}

pub struct Compressor<W> {
    compression: Compression,
    batch: Vec<u8>,
    output: W,
}

impl Compression {
    pub fn name(self) -> &'static str {
        match self {
            Self::Gzip => "gzip",
            Self::Zstd => "zstd",
        }
    }

    fn piece(self, bytes: &[u8]) -> Result<Vec<u8>> {
        Ok(match self {
            Self::Zstd => zstd::bulk::compress(bytes, ZSTD_LEVEL)?,
            Self::Gzip => {
                let level = CompressionLvl::new(GZIP_LEVEL).expect("the level exists");
                let mut compressor = libdeflater::Compressor::new(level);
                let mut member = vec![0; compressor.gzip_compress_bound(bytes.len())];
                let length = compressor.gzip_compress(bytes, &mut member).expect("the bound is enough");
                member.truncate(length);
                member
            }
        })
    }
}

impl<W: Write> Compressor<W> {
    pub fn new(compression: Compression, output: W) -> Self {
        Self { compression, batch: Vec::with_capacity(PIECE * PIECES_PER_BATCH), output }
    }

    pub fn finish(mut self) -> io::Result<W> {
        self.write_batch()?;
        Ok(self.output)
    }

    fn write_batch(&mut self) -> io::Result<()> {
        let (compression, pieces) = (self.compression, self.batch.chunks(PIECE).collect_vec());
        let compressed = parallel::try_map(&pieces, parallel::cores(), |piece| compression.piece(piece));
        self.batch.clear();
        compressed.map_err(io::Error::other)?.iter().try_for_each(|piece| self.output.write_all(piece))
    }
}

impl<W: Write> Write for Compressor<W> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        if self.batch.len() == PIECE * PIECES_PER_BATCH {
            self.write_batch()?;
        }
        let count = bytes.len().min(PIECE * PIECES_PER_BATCH - self.batch.len());
        self.batch.extend_from_slice(&bytes[..count]);
        Ok(count)
    }

    /// Ending a piece early would change the output.
    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}
