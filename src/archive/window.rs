//! zstd decoding within a memory budget.
//!
//! A decoder holds the window that its archive declares, and LLVM's are up to 128 MiB, so
//! decoders wait for each other rather than add up.

use std::io::{self, BufReader, Chain, Cursor, Read};
use std::sync::{Condvar, Mutex};

use zstd::zstd_safe::{FrameHeaderStatus, get_frame_header};

use super::CHUNK;
use crate::parallel;

const LONGEST_FRAME_HEADER: u64 = 18;
/// LLVM's window, and one of the usual 8 MiB to keep a second core busy.
const LEAST_BUDGET: u64 = (128 + 8) << 20;
const BUDGET_PER_CORE: u64 = 32 << 20;

static IN_USE: Mutex<u64> = Mutex::new(0);
static RELEASED: Condvar = Condvar::new();

pub struct Decoder<R> {
    // Declared first, so that the window is freed before another decoder takes its place.
    inner: zstd::Decoder<'static, BufReader<Chain<Cursor<Vec<u8>>, R>>>,
    _reservation: Reservation,
}

impl<R: Read> Decoder<R> {
    pub fn new(mut frame: R) -> io::Result<Self> {
        let mut head = Vec::new();
        frame.by_ref().take(LONGEST_FRAME_HEADER).read_to_end(&mut head)?;
        let Ok(FrameHeaderStatus::Complete(header)) = get_frame_header(&head) else {
            return Err(io::Error::other("a member of the archive is not zstd data"));
        };
        let _reservation = Reservation::wait_for(header.windowSize);
        let frame = BufReader::with_capacity(CHUNK, Cursor::new(head).chain(frame));
        Ok(Self { inner: zstd::Decoder::with_buffer(frame)?, _reservation })
    }
}

impl<R: Read> Read for Decoder<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.inner.read(buffer)
    }
}

struct Reservation(u64);

impl Reservation {
    fn wait_for(bytes: u64) -> Self {
        let budget = LEAST_BUDGET.max(BUDGET_PER_CORE * parallel::cores() as u64);
        let bytes = bytes.min(budget);
        let in_use = IN_USE.lock().expect("no holder panics");
        *RELEASED.wait_while(in_use, |in_use| *in_use + bytes > budget).expect("no holder panics") += bytes;
        Self(bytes)
    }
}

impl Drop for Reservation {
    fn drop(&mut self) {
        *IN_USE.lock().expect("no holder panics") -= self.0;
        RELEASED.notify_all();
    }
}
