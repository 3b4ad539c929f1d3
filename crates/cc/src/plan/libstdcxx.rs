//! Lets a shared library use the system's libstdc++ for all that every system has.
//!
//! With a whole copy of its own, it would give the process a second set of streams, locales and
//! exceptions. With none, it would need a libstdc++ as new as the toolchain's. So it is linked
//! against a stand-in for the oldest that it may meet, and takes the rest from the static library.

use std::os::unix::fs::FileExt;
use std::path::Path;

use object::read::elf::{FileHeader, SectionHeader};
use object::{LittleEndian, elf};

use super::Plan;
use crate::args::Driver;
use crate::error::Result;
use crate::policy::link::for_linker;
use crate::toolchain::STREAMS_SOURCE;
use crate::toolchain::mapped;
use crate::words::Words;

const NAME: &str = "libstdc++.so.6";

impl Plan<'_> {
    /// Returns what the linker is to be given.
    pub(super) fn share_libstdcxx(&mut self) -> Result<Words> {
        let toolchain = self.build.toolchain;
        let newest = &toolchain.settings.system_libstdcxx;
        if newest.is_empty() {
            return Ok(Words::new());
        }
        let [stand_in, streams] =
            [NAME, "streams.o"].map(|name| self.build.runner.scratch().map(|dir| dir.join(name)));
        let (stand_in, streams) = (stand_in?, streams?);
        let words = for_linker(words![streams, "--push-state", "--as-needed", stand_in, "--pop-state"]);
        let clang =
            toolchain.clang(Driver::Cxx).args(words!["-c", "-fPIC", toolchain.root.join(STREAMS_SOURCE)]);
        self.run([], clang.writing("-o", streams));
        self.task([], "Write a stand-in for the system's libstdc++", move || {
            write_stand_in(&toolchain.root.join("lib").join(NAME), newest, &stand_in)
                .map_err(|cause| error!("cannot use the toolchain's {NAME}: {cause}"))
        });
        Ok(words)
    }
}

/// Copies the tables that a linker reads, with the symbols of newer versions marked as not to be linked to.
fn write_stand_in(
    library: &Path,
    newest: &[String],
    path: &Path,
) -> std::result::Result<(), Box<dyn std::error::Error>> {
    let bytes = &*mapped(library).ok_or("it cannot be read")?;
    let header = elf::FileHeader64::<LittleEndian>::parse(bytes)?;
    let sections = header.sections(LittleEndian, bytes)?;
    let versions = sections.versions(LittleEndian, bytes)?.ok_or("it has no versions")?;
    let file = fs_err::File::create(path)?.into_file();
    file.set_len(bytes.len() as u64)?;
    let table = header.e_shoff(LittleEndian);
    file.write_all_at(&bytes[table as usize..], table)?;
    file.write_all_at(&bytes[..bytes.len().min(4096)], 0)?;
    for section in sections.iter().filter(|section| section.sh_type(LittleEndian) != elf::SHT_PROGBITS) {
        let mut data = section.data(LittleEndian, bytes)?.to_vec();
        if section.sh_type(LittleEndian) == elf::SHT_GNU_VERSYM {
            for (symbol, entry) in data.chunks_exact_mut(2).enumerate() {
                let version = versions
                    .version(versions.version_index(LittleEndian, object::SymbolIndex(symbol)).index())?;
                if version.is_some_and(|version| is_newer(&String::from_utf8_lossy(version.name()), newest)) {
                    entry[1] |= 0x80;
                }
            }
        }
        file.write_all_at(&data, section.sh_offset(LittleEndian))?;
    }
    Ok(())
}

/// Versions are written like `GLIBCXX_3.4.25`.
fn is_newer(version: &str, newest: &[String]) -> bool {
    let parts = |version: &str| {
        let (family, numbers) = version.split_once('_')?;
        Some((
            family.to_owned(),
            numbers.split('.').map(|number| number.parse().ok()).collect::<Option<Vec<u32>>>()?,
        ))
    };
    let Some((family, numbers)) = parts(version) else { return false };
    newest.iter().filter_map(|limit| parts(limit)).any(|limit| limit.0 == family && limit.1 < numbers)
}
