//! Messages and progress on standard error: bars on a terminal, plain lines elsewhere.

use std::fmt::Display;
use std::io::Write;
use std::sync::LazyLock;

use anstyle::{AnsiColor, Style};
use indicatif::{DecimalBytes, MultiProgress, ProgressBar, ProgressFinish, ProgressStyle};
use miette::{GraphicalReportHandler, GraphicalTheme};

use crate::error::Error;

pub const GOOD: Style = AnsiColor::Green.on_default().bold();
pub const DOUBTFUL: Style = AnsiColor::Yellow.on_default().bold();
pub const BAD: Style = AnsiColor::Red.on_default().bold();

static BARS: LazyLock<MultiProgress> = LazyLock::new(MultiProgress::new);

pub fn status(verb: &str, message: impl Display) {
    line(format_args!("{GOOD}{verb:>10}{GOOD:#} {message}"));
}

pub fn warn(message: impl Display) {
    line(format_args!("{DOUBTFUL}warning:{DOUBTFUL:#} {message}"));
}

pub fn error(error: &Error) {
    let mut theme = GraphicalTheme::unicode();
    theme.characters.error = "error:".into();
    let mut text = String::new();
    GraphicalReportHandler::new_themed(theme)
        .with_wrap_lines(false)
        .render_report(&mut text, error)
        .expect("a string accepts any write");
    line(text.trim_end());
}

/// Shows every error but the last, which it returns.
pub fn all_but_last(mut errors: Vec<Error>) -> Result<(), Error> {
    let last = errors.pop();
    errors.iter().for_each(error);
    last.map_or(Ok(()), Err)
}

/// A bar for one download, which disappears when dropped.
pub fn download(name: &str, size: u64) -> ProgressBar {
    if BARS.is_hidden() {
        status("Fetching", format_args!("{name} ({})", DecimalBytes(size)));
        return ProgressBar::hidden();
    }
    let template = "{msg:36!} [{bar:20}] {decimal_bytes:>9} / {decimal_total_bytes}";
    let style = ProgressStyle::with_template(template).expect("the template is valid");
    let bar = BARS.add(ProgressBar::new(size));
    bar.with_style(style.progress_chars("=> "))
        .with_message(name.to_owned())
        .with_finish(ProgressFinish::AndClear)
}

fn line(text: impl Display) {
    // A closed standard error must not stop an install.
    let _ = BARS.suspend(|| writeln!(anstream::stderr(), "{text}"));
}
