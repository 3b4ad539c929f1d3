//! What tools print on standard error.

use std::collections::BTreeSet;
use std::io::{self, Write};
use std::sync::Mutex;

use memchr::memmem;

use crate::toolchain::Settings;

pub struct Messages<'a> {
    settings: &'a Settings,
    /// Every pass over a file tends to say the same, which is shown once.
    shown: Mutex<BTreeSet<Vec<u8>>>,
}

impl<'a> Messages<'a> {
    pub fn new(settings: &'a Settings) -> Self {
        Self { settings, shown: Mutex::default() }
    }

    pub fn show(&self, text: &[u8]) {
        let is_tally = |line: &[u8]| memmem::find(line, b" generated when compiling for ").is_some();
        let lines = text.split_inclusive(|byte| *byte == b'\n').filter(|line| !is_tally(line));
        let mut text = lines.collect::<Vec<_>>().concat();
        text.extend(self.missing_header(&text).unwrap_or_default().bytes());
        if self.shown.lock().expect("no holder panics").insert(text.clone()) {
            say(&text);
        }
    }

    /// Says which line of the manifest adds the header of an optional component.
    fn missing_header(&self, text: &[u8]) -> Option<String> {
        let before = String::from_utf8_lossy(&text[..memmem::find(text, b"' file not found")?]);
        let (_, header) = before.rsplit_once('\'')?;
        let (_, advice) = self.settings.absent_headers.iter().find(|(start, _)| header.starts_with(start))?;
        Some(format!("cuclang: note: to get {header}, {advice} in the manifest\n"))
    }
}

/// A closed standard error must not stop a build.
pub fn say(text: &[u8]) {
    let _ = io::stderr().write_all(text);
}
