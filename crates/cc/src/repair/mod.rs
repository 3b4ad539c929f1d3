//! Repairs, in a copy of the source, what nvcc takes and clang refuses.
//!
//! A repair starts from one of clang's errors, so a file that has none costs nothing. It keeps
//! every line where it is, and is made only where nvcc's meaning is beyond doubt.

mod diagnostics;
mod macros;
pub mod nvcc_macro;
mod rules;
mod source;

use std::collections::BTreeMap;
use std::ops::Range;
use std::path::{Path, PathBuf};

pub use macros::Macros;
use rules::{RULES, Rule};
use source::Site;

const DEFERRABLE: [&str; 4] = ["no matching ", "no viable ", "ambiguous", "invalid operands"];

/// A stretch of a file, and what is to stand there.
type Edit = (Range<usize>, String);

#[derive(Default)]
pub struct Copies {
    /// The files that a pass is to read in another form than they have on disk.
    pub files: BTreeMap<PathBuf, Vec<u8>>,
    /// Whether clang is to keep quiet about calls in functions that the pass does not emit.
    pub defers_errors: bool,
    /// Where each error that may be repaired in only one place was met first.
    places: BTreeMap<String, (PathBuf, usize)>,
}

impl Copies {
    /// Repairs what it can of the errors in `messages`, and returns a line on each repair.
    /// `host_macros` answers only for a host pass, whose device code other passes check.
    pub fn repair<'m>(
        &mut self,
        messages: &[u8],
        host_macros: impl FnOnce() -> Option<&'m Macros>,
    ) -> Vec<String> {
        // Those for the host take code away, and the error may only follow from one that the others repair.
        let done = self.apply(messages, |rule| !rule.is_for_host, &Macros::default());
        match done.is_empty().then(host_macros).flatten() {
            Some(macros) => self.apply(messages, |rule| rule.is_for_host, macros),
            None => done,
        }
    }

    fn apply(&mut self, messages: &[u8], is_wanted: fn(&Rule) -> bool, macros: &Macros) -> Vec<String> {
        let (mut edits, mut done) = (BTreeMap::<PathBuf, Vec<Edit>>::new(), Vec::new());
        let mut texts = BTreeMap::new();
        for error in diagnostics::errors(messages) {
            let rules = RULES.iter().filter(|rule| error[0].message.contains(rule.error));
            for rule in rules.filter(|rule| is_wanted(rule)) {
                let (before, place) = (done.len(), (error[0].file.clone(), error[0].line));
                if rule.is_for_one_place
                    && *self.places.entry(error[0].message.clone()).or_insert(place.clone()) != place
                {
                    break;
                }
                for remark in &error {
                    let Ok(path) = remark.file.canonicalize() else { continue };
                    let text =
                        texts.entry(path.clone()).or_insert_with(|| self.text(&path).unwrap_or_default());
                    let site = Site::new(text, remark, &error[0].message, macros);
                    if let Some(found) = site.and_then(|site| (rule.repair)(&site)) {
                        edits.entry(path).or_default().extend(found);
                        done.push(format!("{}:{}: {}", remark.file.display(), remark.line, rule.what));
                    }
                }
                if done.len() > before {
                    break;
                }
            }
        }
        for (path, mut edits) in edits {
            let mut text = texts.remove(&path).expect("the edits were made from it");
            edits.sort_by_key(|(span, _)| (span.start, span.end));
            // Each instance of a template reports the same place. What else overlaps waits for the next round.
            edits.dedup_by(|(later, _), (earlier, _)| later.start < earlier.end || later == earlier);
            edits.into_iter().rev().for_each(|(span, new)| drop(text.splice(span, new.into_bytes())));
            self.files.insert(path, text);
        }
        done
    }

    /// The last resort, since clang then takes some deleted functions for usable ones, in traits too.
    pub fn defer_errors(&mut self, messages: &[u8]) -> Option<String> {
        let errors = diagnostics::errors(messages);
        let says = |part: &str| errors.iter().find(|remarks| remarks[0].message.contains(part));
        let first = &DEFERRABLE.into_iter().find_map(says).filter(|_| says("deleted").is_none())?[0];
        (!std::mem::replace(&mut self.defers_errors, true)).then(|| {
            format!("{}:{}: ignored errors in functions of the other side", first.file.display(), first.line)
        })
    }

    /// Gives the one `[=]` on a line these captures.
    pub fn list_captures(&mut self, file: &Path, line: usize, names: &[String]) -> Option<()> {
        let path = file.canonicalize().ok()?;
        let mut text = self.text(&path)?;
        let span = source::line(&text, line)?;
        let [place] = memchr::memmem::find_iter(&text[span.clone()], b"[=]").collect::<Vec<_>>()[..] else {
            return None;
        };
        text.splice(span.start + place + 1..span.start + place + 2, names.join(",").into_bytes());
        self.files.insert(path, text);
        Some(())
    }

    fn text(&self, path: &Path) -> Option<Vec<u8>> {
        self.files.get(path).cloned().or_else(|| path.is_file().then(|| std::fs::read(path).ok())?)
    }
}

/// Whether a repair has emptied a function that turns out to be for the host too.
pub fn went_too_far(messages: &[u8]) -> bool {
    diagnostics::errors(messages).iter().any(|remarks| remarks[0].message.contains(rules::DEVICE_ONLY))
}

/// Whether clang has shortened a list of instantiations, of which a device function may be one.
pub fn omits_callers(messages: &[u8]) -> bool {
    memchr::memmem::find(messages, b"use -ftemplate-backtrace-limit=0").is_some()
}

/// What to say under errors that no repair answers: how to write the code for both compilers.
pub fn advice(messages: &[u8]) -> impl Iterator<Item = String> {
    let errors = diagnostics::errors(messages);
    let applies =
        move |(error, _): &&(&str, &str)| errors.iter().any(|remarks| remarks[0].message.contains(error));
    rules::ADVICE.iter().filter(applies).map(|(_, advice)| format!("cuclang: note: {advice}\n"))
}
