//! What to say to the slips that people make in manifests.

use crate::base::files;

/// Each key with where it belongs.
#[rustfmt::skip]
const HOMES: &[(&[&str], &str)] = &[
    (&["tools"], "under [llvm]"),
    (&["archs", "libraries", "cudnn", "dialect", "nvcc"], "under [cuda]"),
    (&["version", "source", "path", "url", "sha256"], "under [llvm] or [cuda]"),
    (&["glibc", "libstdcxx", "platforms", "sysroot"], "under [host]"),
    (&["channels"], "under [conda]"),
    (&["base", "exclude", "labels", "user", "workdir"], "under [image]"),
    (&["cmake", "ninja", "python"], "under [packages]"),
    (&["mirrors", "proxy", "certificates", "tokens"], "in your own configuration, ~/.config/cuclang/config.toml"),
    (&["bind", "ro-bind"], "on the command line, as --bind or --ro-bind"),
];

pub fn for_misplaced(key: &str) -> Option<String> {
    HOMES.iter().find(|(keys, _)| keys.contains(&key)).map(|(_, home)| format!("`{key}` belongs {home}"))
}

pub fn for_syntax(text: &str) -> &'static str {
    if files::has_conflict(text) {
        "it has the markers of a merge conflict; keep one side of each, and delete the markers"
    } else if text.contains('\u{a0}') {
        "it has a non-breaking space; type a plain one in its place"
    } else if text.replace("\r\n", "").contains('\r') {
        "its lines end in a bare carriage return; save it with LF or CRLF line ends"
    } else if text.contains("```") {
        "remove the lines with ```"
    } else {
        "names and three-part versions need straight quotes: \"sm_90\", \"22.1.0\""
    }
}
