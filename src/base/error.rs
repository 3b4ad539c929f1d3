//! The one error type: a headline, its causes, and a hint that names the next step.

use std::error::Error as StdError;
use std::fmt::{self, Display};
use std::io;
use std::iter;
use std::ops::Range;
use std::path::Path;

use itertools::Itertools;
use miette::{Diagnostic, LabeledSpan, NamedSource, SourceCode};

const LONGEST_QUOTED_LINE: usize = 2000;

pub type Result<T, E = Error> = std::result::Result<T, E>;

#[derive(Clone, Debug)]
pub struct Error(Box<Details>);

#[derive(Clone, Debug)]
struct Details {
    /// The request is at fault, rather than the machine or the network.
    bad_request: bool,
    headline: String,
    cause: Option<Error>,
    hint: Option<String>,
    location: Option<(NamedSource<String>, Range<usize>)>,
    unquoted: bool,
}

impl Error {
    /// The work failed: exit status 1.
    pub fn new(headline: impl Into<String>) -> Self {
        Self(Box::new(Details {
            bad_request: false,
            headline: headline.into(),
            cause: None,
            hint: None,
            location: None,
            unquoted: false,
        }))
    }

    /// The arguments or the manifest ask for something impossible: exit status 2.
    pub fn bad_request(headline: impl Into<String>) -> Self {
        let mut error = Self::new(headline);
        error.0.bad_request = true;
        error
    }

    pub fn damaged_entry(dir: &Path) -> Self {
        Self::new(format!("the store entry {} is damaged", dir.display()))
            .hint("run `cuclang store verify`, which repairs it")
    }

    /// Adopts another library's error with its whole chain of causes.
    pub fn foreign(error: &dyn StdError) -> Self {
        let mut adopted = Self::new(error.to_string());
        adopted.0.cause = error.source().map(Self::foreign);
        adopted
    }

    /// Adopts only the last of its causes, where the others name a library's inner steps.
    pub fn root_of(error: &dyn StdError) -> Self {
        error.source().map_or_else(|| Self::new(error.to_string()), Self::root_of)
    }

    pub fn because(mut self, cause: impl Display) -> Self {
        self.0.cause = Some(Self::new(cause.to_string()));
        self
    }

    pub fn hint(mut self, hint: impl Into<String>) -> Self {
        self.0.hint = Some(hint.into());
        self
    }

    /// Points at the bytes of a file that caused the error.
    pub fn at(mut self, file: &Path, text: &str, span: Range<usize>) -> Self {
        let source = NamedSource::new(file.to_string_lossy(), text.to_owned());
        let is_readable = text.lines().all(|line| line.len() <= LONGEST_QUOTED_LINE);
        self.0.location = (is_readable && !self.0.unquoted).then_some((source, span));
        self
    }

    /// The line at fault holds a secret, and must not be shown.
    pub fn unquoted(mut self) -> Self {
        self.0.unquoted = true;
        self
    }

    /// Puts a new headline on top, and makes this error its cause.
    pub fn context(mut self, headline: impl Into<String>) -> Self {
        Self(Box::new(Details {
            bad_request: self.0.bad_request,
            headline: headline.into(),
            hint: self.0.hint.take(),
            location: self.0.location.take(),
            unquoted: self.0.unquoted,
            cause: Some(self),
        }))
    }

    /// The headline and its causes, on one line.
    pub fn chain(&self) -> String {
        iter::successors(Some(self), |error| error.0.cause.as_ref()).join(": ")
    }

    pub fn advice(&self) -> Option<&str> {
        self.0.hint.as_deref()
    }

    pub fn exit_status(&self) -> u8 {
        if self.0.bad_request { 2 } else { 1 }
    }
}

impl From<io::Error> for Error {
    fn from(error: io::Error) -> Self {
        use io::ErrorKind::{PermissionDenied, QuotaExceeded, ReadOnlyFilesystem, StorageFull};
        let error = match error.downcast() {
            Ok(own) => return own,
            Err(error) => error,
        };
        let adopted = Self::foreign(&error);
        match error.kind() {
            StorageFull | QuotaExceeded => adopted
                .hint("free some space, as `cuclang store gc` does, or set CUCLANG_HOME to a larger disk"),
            PermissionDenied | ReadOnlyFilesystem => {
                adopted.hint("check the path's permissions; CUCLANG_HOME moves the store elsewhere")
            }
            _ => adopted,
        }
    }
}

impl Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0.headline)
    }
}

impl StdError for Error {
    fn source(&self) -> Option<&(dyn StdError + 'static)> {
        Some(self.0.cause.as_ref()?)
    }
}

impl Diagnostic for Error {
    fn help(&self) -> Option<Box<dyn Display + '_>> {
        Some(Box::new(self.0.hint.as_ref()?))
    }

    fn source_code(&self) -> Option<&dyn SourceCode> {
        Some(&self.0.location.as_ref()?.0)
    }

    fn labels(&self) -> Option<Box<dyn Iterator<Item = LabeledSpan> + '_>> {
        let span = self.0.location.as_ref()?.1.clone();
        Some(Box::new(iter::once(LabeledSpan::underline(span))))
    }
}

/// The hint for a name that is not among `known`: the likely one if it is a slip, else all of them.
pub fn suggest<'a>(typed: &str, known: impl IntoIterator<Item = &'a str>) -> String {
    let known: Vec<&str> = known.into_iter().collect();
    let likeness = |name: &str| strsim::jaro_winkler(&typed.to_lowercase(), name);
    let closest = known.iter().max_by(|a, b| likeness(a).total_cmp(&likeness(b)));
    match closest {
        Some(name) if likeness(name) > 0.8 => format!("did you mean `{name}`?"),
        _ => format!("choose from: {}", known.join(", ")),
    }
}
