//! Gives a toolchain its own glibc, and puts the launcher in front of every program that needs one.

use fs_err as fs;
use itertools::Itertools;
use object::read::ReadCache;
use object::read::elf::{FileHeader, ProgramHeader};
use object::{Endianness, elf};

use super::system::GLIBC;
use super::{Content, Tree};
use crate::error::Result;
use crate::fetch::Fetcher;
use crate::launcher::{LOADER, LOADER_LIBRARIES, REAL_SUFFIX};
use crate::lock::System;
use crate::rel_path::RelPath;

impl Tree<'_> {
    pub fn add_loader(&mut self, fetcher: Fetcher, system: &System) -> Result<()> {
        let launcher = self.files["bin/clang"].content.clone();
        let in_bin = |path: &&RelPath| path.parents().next() == Some("bin") && !path.ends_with(REAL_SUFFIX);
        for path in self.files.keys().filter(in_bin).cloned().collect_vec() {
            if needs_loader(&self.files[&path].content)? {
                let real = self.files.remove(&path).expect("it was just listed");
                self.add(&format!("{path}{REAL_SUFFIX}"), real.origin, real.content)?;
                self.add_own(&path, launcher.clone())?;
            }
        }
        let glibc = system.archives.iter().filter(|archive| archive.name.starts_with("sysroot_"));
        let glibc = system.with_archives(glibc.cloned().collect());
        for (path, file) in Tree::system(fetcher, &glibc)?.files {
            let path = match path.strip_prefix(GLIBC) {
                Some(name) if name.starts_with("/ld-linux") => LOADER.to_owned(),
                Some(name) => format!("{LOADER_LIBRARIES}{name}"),
                None => continue,
            };
            self.add_own(&path, file.content)?;
        }
        self.add_own(&format!("{LOADER_LIBRARIES}/libgcc_s.so.1"), Content::Link("../libgcc_s.so.1".into()))
    }
}

fn needs_loader(content: &Content) -> Result<bool> {
    let Content::Stored { blob, executable: true, .. } = content else { return Ok(false) };
    let file = &ReadCache::new(fs::File::open(blob)?.into_file());
    let names_one = || {
        let header = elf::FileHeader64::<Endianness>::parse(file).ok()?;
        let order = header.endian().ok()?;
        Some(
            header
                .program_headers(order, file)
                .ok()?
                .iter()
                .any(|segment| segment.p_type(order) == elf::PT_INTERP),
        )
    };
    Ok(names_one().unwrap_or(false))
}
