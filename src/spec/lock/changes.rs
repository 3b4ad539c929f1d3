//! How two locks differ, package by package.

use std::collections::BTreeMap;
use std::fmt;

use itertools::{EitherOrBoth, Itertools};
use serde::Serialize;

use super::{Archive, Lock};

#[derive(PartialEq, Eq, PartialOrd, Ord, Serialize)]
pub struct Change {
    pub name: String,
    pub locked: Option<String>,
    pub newest: Option<String>,
}

impl Lock {
    /// Entries that only one of them has are left out.
    pub fn changes_to(&self, new: &Self) -> Vec<Change> {
        let (old, new) = (self.entries(), new.entries());
        let pairs = old.iter().filter_map(|(entry, old)| Some((old, new.get(entry)?)));
        let archives = pairs.flat_map(|(old, new)| {
            let [old, new] = [old, new].map(|archives| archives.iter().sorted());
            old.merge_join_by(new, |old, new| old.name.cmp(&new.name))
        });
        archives.filter_map(Change::of).sorted().dedup().collect()
    }

    fn entries(&self) -> BTreeMap<(&str, &str), &[Archive]> {
        let toolchains = self.toolchains.iter().map(|it| ((&*it.name, it.platform.name()), &*it.archives));
        toolchains.chain(self.systems.iter().map(|it| (("", it.platform.name()), &*it.archives))).collect()
    }
}

impl Change {
    fn of(pair: EitherOrBoth<&Archive>) -> Option<Self> {
        let (old, new) = pair.left_and_right();
        let version = |archive: Option<&Archive>| archive.map(|archive| archive.version.clone());
        (old != new).then_some(Self {
            name: old.or(new)?.name.to_string(),
            locked: version(old),
            newest: version(new),
        })
    }
}

impl fmt::Display for Change {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let name = &self.name;
        match (&self.locked, &self.newest) {
            (Some(old), Some(new)) if old == new => write!(f, "~ {name} {old}, another build"),
            (Some(old), Some(new)) => write!(f, "~ {name} {old} -> {new}"),
            (Some(old), None) => write!(f, "- {name} {old}"),
            (None, new) => write!(f, "+ {name} {}", new.as_deref().unwrap_or_default()),
        }
    }
}
