//! Clang's errors, read back from what it prints.

use std::ffi::OsStr;
use std::os::unix::ffi::OsStrExt;
use std::path::PathBuf;

pub struct Remark {
    pub file: PathBuf,
    pub line: usize,
    /// In bytes, from 1.
    pub column: usize,
    pub message: String,
}

/// Each error, followed by its notes.
pub fn errors(messages: &[u8]) -> Vec<Vec<Remark>> {
    let (mut errors, mut is_in_error) = (Vec::<Vec<Remark>>::new(), false);
    for line in messages.split(|byte| *byte == b'\n').map(without_colours) {
        let kinds = [": error: ", ": note: ", ": warning: "].into_iter();
        let found =
            kinds.filter_map(|kind| Some((memchr::memmem::find(&line, kind.as_bytes())?, kind))).min();
        let Some((remark, kind)) =
            found.and_then(|(end, kind)| Some((remark(&line[..end], &line[end + kind.len()..])?, kind)))
        else {
            continue;
        };
        match (kind, errors.last_mut()) {
            (": note: ", Some(remarks)) if is_in_error => remarks.push(remark),
            (": error: ", _) => (is_in_error, _) = (true, errors.push(vec![remark])),
            _ => is_in_error = false,
        }
    }
    errors
}

fn remark(place: &[u8], message: &[u8]) -> Option<Remark> {
    let mut parts = place.rsplitn(3, |byte| *byte == b':');
    let mut number = || str::from_utf8(parts.next()?).ok()?.parse().ok();
    let (column, line) = (number()?, number()?);
    let file = OsStr::from_bytes(parts.next()?).into();
    Some(Remark { file, line, column, message: String::from_utf8_lossy(message).into_owned() })
}

fn without_colours(line: &[u8]) -> Vec<u8> {
    let mut pieces = line.split(|byte| *byte == 0x1b);
    let first = pieces.next().unwrap_or_default().iter();
    first
        .chain(pieces.flat_map(|piece| piece.iter().skip_while(|byte| **byte != b'm').skip(1)))
        .copied()
        .collect()
}
