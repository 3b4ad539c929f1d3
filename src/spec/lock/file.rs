//! A lock as text.

use std::collections::{BTreeMap, BTreeSet};
use std::io;
use std::path::Path;

use itertools::Itertools;
use serde::{Deserialize, Serialize};

use super::{Archive, Base, Lock, Locked, System};
use crate::base::error::{Error, Result};
use crate::base::files;
use crate::net::source::Source;

const FORMAT: u32 = 1;
const LARGEST: u64 = 4 << 20;
const HEADER: &str = "# Written by `cuclang lock`. Commit this file; do not edit it.\n";

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct Stored {
    version: u32,
    base: Option<Base>,
    toolchain: Vec<Locked<String>>,
    #[serde(default)]
    system: Vec<System<String>>,
    archive: BTreeSet<Archive>,
}

impl Lock {
    /// Reads a lock. One that does not exist yet is empty.
    pub fn read(path: &Path) -> Result<Self> {
        match files::read_text(path, LARGEST) {
            Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(Self::default()),
            text => Self::parse(path, &text?),
        }
    }

    pub fn write(&self, path: &Path) -> Result<()> {
        // A cloned project could aim the link at any file of the user's.
        if path.is_symlink()
            && !files::read_text(path, LARGEST).is_ok_and(|text| text.contains(HEADER.trim_end()))
        {
            return Err(Error::new("it is a link to something other than a lock").hint("delete the link"));
        }
        files::replace(path, self.render().as_bytes())
    }

    pub fn parse(path: &Path, text: &str) -> Result<Self> {
        #[derive(Deserialize)]
        struct Format {
            version: u32,
        }
        if files::has_conflict(text) {
            return Err(Error::new(format!("{} has the markers of a merge conflict", path.display())).hint(
                "take either side, as with `git checkout --theirs` on it, and run `cuclang lock`, which keeps its pins",
            ));
        }
        let damaged = |cause: &str| {
            Error::new(format!("{} is damaged", path.display()))
                .because(cause)
                .hint("restore it from version control, or run `cuclang lock --update` to write it anew")
        };
        let newer = |version: u32| {
            Error::new(format!("{} has format {version}; this cuclang reads format {FORMAT}", path.display()))
                .hint("upgrade cuclang")
        };
        let stored: Stored = toml::from_str(text).map_err(|error| match toml::from_str(text) {
            Ok(Format { version }) if version != FORMAT => newer(version),
            _ => damaged(error.message()).at(path, text, error.span().unwrap_or_default()),
        })?;
        if stored.version != FORMAT {
            return Err(newer(stored.version));
        }
        let labels = stored.archive.iter().map(|archive| &archive.version);
        let mut labels = labels
            .chain(stored.toolchain.iter().flat_map(|locked| locked.request.iter().chain([&locked.name])));
        if let Some(label) = labels.find(|label| label.contains(char::is_control)) {
            return Err(damaged(&format!("{label:?} holds a control character")));
        }
        let by_id: BTreeMap<_, _> = stored.archive.iter().map(|archive| (archive.id(), archive)).collect();
        if by_id.len() < stored.archive.len() {
            return Err(damaged("it has two [[archive]] entries for one file"));
        }
        let look_up = |id: &String| match by_id.get(id) {
            Some(&archive) => Ok(archive.clone()),
            None => Err(damaged(&format!("it has no [[archive]] for {id:?}"))),
        };
        let all = |ids: &[String]| ids.iter().map(look_up).collect::<Result<Vec<_>>>();
        let toolchains =
            stored.toolchain.iter().map(|locked| all(&locked.archives).map(|all| locked.with_archives(all)));
        let systems =
            stored.system.iter().map(|system| all(&system.archives).map(|all| system.with_archives(all)));
        let lock = Self {
            toolchains: toolchains.try_collect()?,
            systems: systems.try_collect()?,
            base: stored.base,
        };
        if lock
            .systems
            .iter()
            .flat_map(|system| &system.archives)
            .any(|archive| archive.source != Source::CondaForge)
        {
            return Err(damaged("a [[system]] has an archive that is not conda-forge's"));
        }
        Ok(lock)
    }

    fn render(&self) -> String {
        let ids = |archives: &[Archive]| archives.iter().map(Archive::id).collect();
        let stored = Stored {
            version: FORMAT,
            base: self.base.clone(),
            toolchain: self
                .toolchains
                .iter()
                .map(|locked| locked.with_archives(ids(&locked.archives)))
                .collect(),
            system: self.systems.iter().map(|system| system.with_archives(ids(&system.archives))).collect(),
            archive: self.archives().into_iter().cloned().collect(),
        };
        HEADER.to_owned() + &toml::to_string_pretty(&stored).expect("a lock is plain data")
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::super::terms;
    use super::*;
    use crate::base::digest::Digest;
    use crate::base::platform::Platform;
    use crate::spec::manifest::Request;
    use cuclang_cc::fuzz::{damaged, seeded};

    prop_compose! {
        fn archive()(name in "[a-z]{12}", version in r"\PC*", size in 0..1u64 << 40, sha256: [u8; 32], license: Option<String>) -> Archive {
            let file = format!("noarch/{name}.conda").parse().unwrap();
            Archive { name: name.parse().unwrap(), version, source: Source::CondaForge, file, url: None, size, sha256: Digest(sha256), license }
        }
    }

    proptest! {
        #![proptest_config(seeded())]

        #[test]
        fn a_damaged_lock_is_refused_or_reads_back(text in damaged(include_str!("../../../tests/formats/small.lock"))) {
            if let Ok(lock) = Lock::parse(Path::new("cuclang.lock"), &text) {
                prop_assert_eq!(Lock::parse(Path::new("cuclang.lock"), &lock.render()).unwrap(), lock);
            }
        }

        #[test]
        fn a_lock_reads_back(name in r"\PC*", archives in prop::collection::vec(archive(), 0..6)) {
            let request = terms(&Request::default());
            let system = System { platform: Platform::Linux64, glibc: (2, 28).into(), archives: archives.clone() };
            let locked = Locked { name, platform: Platform::Linux64, request, llvm: 22.into(), cuda: (12, 9).into(), archives };
            let lock = Lock { toolchains: vec![locked.clone(), locked], systems: vec![system], base: None };
            prop_assert_eq!(Lock::parse(Path::new("cuclang.lock"), &lock.render()).unwrap(), lock);
        }
    }
}
