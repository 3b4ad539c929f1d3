//! Toolchains whose programs start through the driver, which finds their glibc or other libraries.

use itertools::Itertools;

use super::system::GLIBC;
use super::{Content, Tree, setup};
use crate::base::error::{Error, Result};
use crate::base::platform::Platform;
use crate::base::rel_path::RelPath;
use crate::fetch::Fetcher;
use crate::spec::lock::System;
use cuclang_cc::toolchain::loader::{LOADER, LOADER_LIBRARIES, REAL_SUFFIX};

impl Tree<'_> {
    pub fn add_loader(&mut self, fetcher: Fetcher, system: &System) -> Result<()> {
        self.check_starts_on(system)?;
        self.put_driver_before_programs(system.platform, |_| true)?;
        let glibc = system.with_archives(system.sysroot().into_iter().cloned().collect());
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

    pub fn check_starts_on(&self, system: &System) -> Result<()> {
        let present = system.sysroot().and_then(|archive| archive.version.parse().ok());
        match self.glibc.as_ref().zip(present) {
            Some((needed, present)) if *needed > present => Err(Error::bad_request(format!(
                "this LLVM needs glibc {needed}, and the locked system has {present}"
            ))
            .hint(
                "raise host.glibc to a newer sysroot's, such as \"2.39\"; an image may instead have a `base`",
            )),
            _ => Ok(()),
        }
    }

    pub(super) fn put_driver_before_programs(
        &mut self,
        platform: Platform,
        is_chosen: impl Fn(&str) -> bool,
    ) -> Result<()> {
        let in_bin = |path: &&RelPath| path.parents().next() == Some("bin") && !path.ends_with(REAL_SUFFIX);
        for path in self.files.keys().filter(in_bin).cloned().collect_vec() {
            let file = &self.files[&path];
            if is_chosen(file.origin)
                && file.content.is_executable()
                && file.content.elf()?.is_some_and(|elf| elf.names_loader)
            {
                let real = self.files.remove(&path).expect("it was just listed");
                self.add(&format!("{path}{REAL_SUFFIX}"), real.origin, real.content)?;
                self.add_own(&path, Content::program(setup::driver_for(platform)?))?;
            }
        }
        Ok(())
    }
}
