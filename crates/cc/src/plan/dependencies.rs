//! Make rules that list what any pass of a compile read.

use std::collections::BTreeSet;
use std::ffi::{OsStr, OsString};
use std::os::unix::ffi::{OsStrExt, OsStringExt};
use std::path::{Path, PathBuf};

use super::unit::Unit;
use super::{Build, Id, Plan, write};
use crate::args::Goal;
use crate::error::Result;
use crate::toolchain::VOLATILE_HEADER;

impl<'a> Plan<'a> {
    /// Adds the step that writes a unit's rule, if one is asked for.
    pub(super) fn write_rule(&mut self, after: Vec<Id>, unit: &'a Unit) -> Option<Id> {
        let build = self.build;
        build.invocation.dependencies.wanted?;
        Some(self.task(after, "Merge the dependencies", move || {
            write(build.rule_file(unit).as_deref(), &build.rule(unit)?)
        }))
    }
}

impl Build<'_> {
    fn rule(&self, unit: &Unit) -> Result<Vec<u8>> {
        let invocation = self.invocation;
        let read = unit.passes.iter().map(|pass| fs_err::read(unit.pass_path(pass.sm, "d")));
        let mut rules = read.collect::<std::io::Result<Vec<_>>>()?;
        if invocation.is_nvcc() {
            rules.push(escape(self.toolchain.root.join(VOLATILE_HEADER).as_os_str()).into_vec());
        }
        rules.extend(self.project_dependencies().map(|file| escape(file.as_os_str()).into_vec()));
        let named = invocation.output.as_ref().filter(|_| invocation.goal() > Goal::Preprocess);
        let target = match &invocation.dependencies.targets[..] {
            [] => escape(&named.map_or(word![unit.file.stem(), ".o"], Into::into)),
            targets => targets.join(OsStr::new(" ")),
        };
        let folder = escape(invocation.output_dir.as_os_str());
        let head = word![Path::new(&folder).join(target), if invocation.is_nvcc() { " :" } else { ":" }];
        Ok(merge(head.as_bytes(), &rules, invocation.dependencies.phony_targets))
    }

    /// `None` is standard output.
    fn rule_file(&self, unit: &Unit) -> Option<PathBuf> {
        let (named, output) = (self.invocation.dependencies.file.clone(), self.invocation.output.clone());
        match self.invocation.goal() {
            Goal::Dependencies if self.invocation.is_nvcc() => output.or(named),
            Goal::Dependencies => named.or(output),
            _ => named.or_else(|| Some(self.output(word![unit.file.stem(), ".o"]).with_extension("d"))),
        }
    }
}

/// One rule from clang's rules for each pass.
fn merge(head: &[u8], rules: &[Vec<u8>], phony_targets: bool) -> Vec<u8> {
    let mut seen = BTreeSet::new();
    let files: Vec<_> =
        rules.iter().flat_map(|rule| prerequisites(rule)).filter(|file| seen.insert(*file)).collect();
    let mut merged = [head, b" ", &files.join(&b" \\\n    "[..]), b"\n"].concat();
    if phony_targets {
        files.iter().skip(1).for_each(|header| merged.extend([b"\n", *header, b":\n"].concat()));
    }
    merged
}

/// The names stay escaped as they are.
pub fn prerequisites(rule: &[u8]) -> impl Iterator<Item = &[u8]> {
    let mut previous = b' ';
    let ends_name = move |&byte: &u8| {
        let is_escaped = std::mem::replace(&mut previous, byte) == b'\\';
        byte == b'\n' || (byte == b' ' && !is_escaped)
    };
    let names = rule.strip_prefix(b"object:").unwrap_or(rule).split(ends_name);
    names.filter(|name| !matches!(*name, b"" | b"\\"))
}

pub fn unescape(name: &[u8]) -> PathBuf {
    let is_escape = |at: usize| matches!(&name[at..], [b'\\', b'#' | b' ', ..]);
    let plain: Vec<_> = (0..name.len()).filter(|&at| !is_escape(at)).map(|at| name[at]).collect();
    let pieces = plain.chunk_by(|one, next| *one == b'$' && *next == b'$');
    OsString::from_vec(pieces.flat_map(|piece| &piece[..piece.len().div_ceil(2)]).copied().collect()).into()
}

pub fn escape(file: &OsStr) -> OsString {
    let escaped = |&byte: &u8| match byte {
        b'$' => vec![b'$', byte],
        b'#' | b' ' => vec![b'\\', byte],
        _ => vec![byte],
    };
    OsString::from_vec(file.as_bytes().iter().flat_map(escaped).collect())
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::fuzz::seeded;

    #[test]
    fn every_pass_counts_once() {
        let rules = [
            "object: a.cu my\\ dir/b.h \\\n  host.h\n".into(),
            "object: a.cu \\\n my\\ dir/b.h device.h\n".into(),
        ];
        assert_eq!(
            String::from_utf8(merge(b"t :", &rules, true)).unwrap(),
            "t : a.cu \\\n    my\\ dir/b.h \\\n    host.h \\\n    device.h\n\nmy\\ dir/b.h:\n\nhost.h:\n\ndevice.h:\n"
        );
    }

    proptest! {
        #![proptest_config(seeded())]

        #[test]
        fn a_rule_names_each_file_once(files in prop::collection::btree_set("[a-z][a-z #$.:é]{0,8}", 1..5)) {
            prop_assert!(files.iter().all(|file| unescape(escape(file.as_ref()).as_bytes()).as_os_str() == &**file));
            let files: Vec<_> = files.iter().map(|file| escape(file.as_ref()).into_string().unwrap()).collect();
            let rule = format!("object: {}\n", files.join(" ")).into_bytes();
            let merged = merge(b"t :", &[rule.clone(), rule], false);
            prop_assert_eq!(merged, format!("t : {}\n", files.join(" \\\n    ")).into_bytes());
        }
    }
}
