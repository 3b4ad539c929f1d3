//! zstd decoding within a memory budget.
//!
//! A decoder holds the window that its archive declares, and LLVM's are up to 128 MiB, so
//! decoders wait for each other rather than add up.

use std::io::{self, BufReader, Chain, Cursor, Read};
use std::mem;
use std::sync::{Condvar, LazyLock, Mutex};

use zstd::zstd_safe::{FrameHeaderStatus, get_frame_header};

use crate::base::files::CHUNK;
use crate::base::parallel;

/// The largest windows that are accepted, as powers of two.
pub const PACKAGE_LOG: u32 = 27;
pub const LLVM_RELEASE_LOG: u32 = 30;

const LONGEST_FRAME_HEADER: u64 = 18;
/// The window of LLVM's conda packages.
const LEAST_BUDGET: u64 = 128 << 20;
/// Most archives' window. Until a decoder of LLVM's fills the last of its own, one of these fits beside it.
const USUAL_WINDOW: u64 = 8 << 20;
const BUDGET_PER_CORE: u64 = 32 << 20;

static IN_USE: Mutex<u64> = Mutex::new(0);
static RELEASED: Condvar = Condvar::new();

pub struct Decoder<R> {
    // Declared first, so that the window is freed before another decoder takes its place.
    inner: zstd::Decoder<'static, BufReader<Chain<Cursor<Vec<u8>>, R>>>,
    reservation: Reservation,
    decoded: u64,
}

impl<R: Read> Decoder<R> {
    pub fn new(mut frame: R, largest_log: u32) -> io::Result<Self> {
        let mut head = Vec::new();
        frame.by_ref().take(LONGEST_FRAME_HEADER).read_to_end(&mut head)?;
        let Ok(FrameHeaderStatus::Complete(header)) = get_frame_header(&head) else {
            return Err(io::Error::other("the archive holds something other than zstd data"));
        };
        let reservation = Reservation::wait_for(header.windowSize);
        let frame = BufReader::with_capacity(CHUNK, Cursor::new(head).chain(frame));
        let mut inner = zstd::Decoder::with_buffer(frame)?;
        inner.window_log_max(largest_log)?;
        Ok(Self { inner, reservation, decoded: 0 })
    }
}

impl<R: Read> Read for Decoder<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        if self.decoded >= self.reservation.held {
            self.reservation.complete();
        }
        self.inner.read(buffer).inspect(|count| self.decoded += *count as u64)
    }
}

struct Reservation {
    held: u64,
    whole: u64,
}

impl Reservation {
    fn wait_for(window: u64) -> Self {
        let whole = window.min(budget());
        let held = whole.min(budget() - USUAL_WINDOW);
        let in_use = IN_USE.lock().expect("no holder panics");
        *RELEASED.wait_while(in_use, |in_use| *in_use + held > budget()).expect("no holder panics") += held;
        Self { held, whole }
    }

    /// Takes the rest at once, so that no other decoder starts, and waits for those that run.
    fn complete(&mut self) {
        if self.held < self.whole {
            let mut in_use = IN_USE.lock().expect("no holder panics");
            *in_use += self.whole - mem::replace(&mut self.held, self.whole);
            drop(RELEASED.wait_while(in_use, |in_use| *in_use > budget()));
        }
    }
}

fn budget() -> u64 {
    static BUDGET: LazyLock<u64> =
        LazyLock::new(|| LEAST_BUDGET.max(BUDGET_PER_CORE * parallel::cores() as u64));
    *BUDGET
}

impl Drop for Reservation {
    fn drop(&mut self) {
        *IN_USE.lock().expect("no holder panics") -= self.held;
        RELEASED.notify_all();
    }
}
