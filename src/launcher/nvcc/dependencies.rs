//! Make rules that list what a compile read.

use std::collections::BTreeSet;

/// One rule for `target` from clang's rules for each pass.
pub fn merge(target: &str, rules: &[String], phony_targets: bool) -> String {
    let mut seen = BTreeSet::new();
    let files: Vec<_> =
        rules.iter().flat_map(|rule| prerequisites(rule)).filter(|file| seen.insert(*file)).collect();
    let mut merged = format!("{target} : {}\n", files.join(" \\\n    "));
    if phony_targets {
        merged.extend(files.iter().skip(1).map(|header| format!("\n{header}:\n")));
    }
    merged
}

/// The names stay escaped as they are.
fn prerequisites(rule: &str) -> impl Iterator<Item = &str> {
    let mut previous = ' ';
    let ends_name = move |character: char| {
        let is_escaped = std::mem::replace(&mut previous, character) == '\\';
        character == '\n' || (character == ' ' && !is_escaped)
    };
    let names = rule.split(ends_name).filter(|name| !matches!(*name, "" | "\\"));
    names.filter(|name| !name.ends_with(':'))
}

pub fn escape(file: &str) -> String {
    file.replace('$', "$$").replace('#', "\\#").replace(' ', "\\ ")
}

#[cfg(test)]
mod tests {
    #[test]
    fn every_pass_counts_once() {
        let rules =
            ["a.o: a.cu my\\ dir/b.h \\\n  host.h\n".into(), "a.o: a.cu \\\n my\\ dir/b.h device.h\n".into()];
        assert_eq!(
            super::merge("t", &rules, true),
            "t : a.cu \\\n    my\\ dir/b.h \\\n    host.h \\\n    device.h\n\nmy\\ dir/b.h:\n\nhost.h:\n\ndevice.h:\n"
        );
    }
}
