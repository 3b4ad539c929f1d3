//! Which failures are worth another try, and how long to wait before it.

use std::thread;
use std::time::Duration;

use jiff::Timestamp;
use reqwest::StatusCode;
use reqwest::blocking::Response;
use reqwest::header::{HeaderName, RETRY_AFTER};
use reqwest_retry::RetryTransientMiddleware;
use reqwest_retry::policies::ExponentialBackoff;

use crate::base::error::{Error, Result};
use crate::base::report;

/// How many times in a row a server may fail.
const TRIES: u32 = 5;
const FIRST_PAUSE: Duration = Duration::from_millis(200);
const LONGEST_PAUSE: Duration = Duration::from_secs(120);
/// Rate limits are often counted by the minute, which four doubled pauses outlast.
const FIRST_LIMITED_PAUSE: Duration = Duration::from_secs(5);
const LIMITED_HINT: &str = "this is the server's rate limit; wait, log in for a higher one, or use a mirror";

pub enum Failure {
    /// Worth another try, after the pause that the server asked for, if any.
    Passing(Error, Option<Duration>),
    /// The same, for a rate limit.
    Limited(Error, Option<Duration>),
    Lasting(Error),
}

/// `hint` is for when every try has failed.
pub fn with_retries<T>(hint: &str, mut attempt: impl FnMut() -> Result<T, Failure>) -> Result<T> {
    let mut tries = 1;
    loop {
        let (error, pause, first_pause, hint) = match attempt() {
            Ok(done) => return Ok(done),
            Err(Failure::Lasting(error)) => return Err(error),
            Err(Failure::Passing(error, pause)) => (error, pause, FIRST_PAUSE, hint),
            Err(Failure::Limited(error, pause)) => (error, pause, FIRST_LIMITED_PAUSE, LIMITED_HINT),
        };
        if tries == TRIES {
            return Err(error.context(format!("gave up after {TRIES} tries")).hint(hint));
        }
        if tries == 1 {
            report::status("Retrying", error.chain());
        }
        thread::sleep(pause.unwrap_or(first_pause * (1 << (tries - 1))).min(LONGEST_PAUSE));
        tries += 1;
    }
}

/// The same for the index's client, which is not blocking.
pub fn middleware() -> RetryTransientMiddleware<ExponentialBackoff> {
    let policy = ExponentialBackoff::builder().retry_bounds(FIRST_PAUSE, LONGEST_PAUSE);
    RetryTransientMiddleware::new_with_policy(policy.build_with_max_retries(TRIES - 1))
}

impl Failure {
    pub fn of_status(status: StatusCode, pause: Option<Duration>, error: Error) -> Self {
        match status.as_u16() {
            429 => Self::Limited(error, pause),
            408 | 500.. => Self::Passing(error, pause),
            _ => Self::Lasting(error),
        }
    }

    pub fn passing(error: &dyn std::error::Error) -> Self {
        Self::Passing(Error::root_of(error), None)
    }

    /// Names only the host, since a signed address is as good as a password.
    pub fn of_request(error: reqwest::Error) -> Self {
        let host = error.url().map(|url| url.origin().ascii_serialization()).unwrap_or_default();
        Self::Passing(Error::root_of(&error.without_url()).context(format!("could not reach {host}")), None)
    }
}

impl From<Error> for Failure {
    fn from(error: Error) -> Self {
        Self::Lasting(error)
    }
}

/// `Retry-After` is a number of seconds, or a date.
pub fn pause(response: &Response) -> Option<Duration> {
    let text = header(response, RETRY_AFTER)?;
    let until = || jiff::fmt::rfc2822::parse(text).ok().map(|date| date.timestamp());
    let left = |date: Timestamp| date.duration_since(Timestamp::now()).try_into().unwrap_or_default();
    text.parse().ok().map(Duration::from_secs).or_else(|| until().map(left))
}

pub fn header(response: &Response, name: HeaderName) -> Option<&str> {
    response.headers().get(name)?.to_str().ok()
}
