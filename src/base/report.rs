//! Messages and progress on standard error: bars on a terminal, plain lines elsewhere.

use std::fmt::Display;
use std::io::Write;
use std::sync::LazyLock;
use std::time::Duration;

use anstyle::{AnsiColor, Style};
use indicatif::{DecimalBytes, MultiProgress, ProgressBar, ProgressFinish, ProgressStyle};
use miette::{GraphicalReportHandler, GraphicalTheme};

use crate::base::error::Error;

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
    let columns = rustix::termios::tcgetwinsize(std::io::stderr()).map_or(0, |size| usize::from(size.ws_col));
    GraphicalReportHandler::new_themed(theme)
        .with_wrap_lines(columns > 0)
        .with_width(columns)
        .with_break_words(false)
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

/// A bar for the bytes of all `sizes`, which disappears when dropped. With none, it shows nothing.
pub fn progress(verb: &'static str, noun: &str, sizes: impl Iterator<Item = u64>) -> ProgressBar {
    let (count, total) = sizes.fold((0, 0), |(count, total), size| (count + 1, size.saturating_add(total)));
    if count == 0 {
        return ProgressBar::hidden();
    }
    let what = counted(count, noun);
    if BARS.is_hidden() {
        status(verb, format_args!("{what} ({})", DecimalBytes(total)));
    }
    shown(ProgressBar::new(total), verb, what, "[{wide_bar}] {decimal_bytes:>9} / {decimal_total_bytes}")
}

/// For a wait of unknown length. It appears only on a terminal.
pub fn spinner(verb: &'static str, what: &str) -> ProgressBar {
    shown(ProgressBar::no_length(), verb, what.to_owned(), "{spinner}")
}

fn shown(bar: ProgressBar, verb: &'static str, what: String, template: &str) -> ProgressBar {
    if BARS.is_hidden() {
        return ProgressBar::hidden();
    }
    let style = ProgressStyle::with_template(&format!("{{prefix:>10.green.bold}} {{msg}} {template}"));
    let style = style.expect("the template is valid").progress_chars("=> ");
    let bar = BARS.add(bar).with_style(style).with_prefix(verb).with_message(what);
    bar.enable_steady_tick(Duration::from_millis(100));
    bar.with_finish(ProgressFinish::AndClear)
}

pub fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

fn line(text: impl Display) {
    // A closed standard error must not stop an install.
    let _ = BARS.suspend(|| anstream::stderr().write_all(format!("{text}\n").as_bytes()));
}
