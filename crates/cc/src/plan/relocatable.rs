//! Finds the relocatable device code in a link's inputs, reading only their tables of sections.

use std::collections::BTreeSet;
use std::ffi::OsStr;
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};

use object::read::archive::ArchiveFile;
use object::read::elf::{FileHeader, SectionHeader};
use object::{LittleEndian, elf};

use crate::sm::Sm;
use crate::toolchain::mapped;

#[derive(Default)]
pub struct Survey {
    /// The objects and archives that nvlink must see.
    pub files: Vec<PathBuf>,
    /// What the first of their modules was compiled for.
    pub archs: BTreeSet<Sm>,
    /// Each module has a name, which it lists, and which the object of a device link lists after `def `.
    modules: BTreeSet<Vec<u8>>,
    linked: BTreeSet<Vec<u8>>,
}

impl Survey {
    /// What cannot be read is left for the linker to complain of.
    pub fn of(inputs: &[PathBuf]) -> Self {
        let mut survey = Self::default();
        // It is relocatable too, but is needed only if other code is.
        for file in inputs.iter().filter(|file| !file.ends_with("libcudadevrt.a")) {
            if !survey.files.contains(file) && survey.read(file) {
                survey.files.push(file.clone());
            }
        }
        survey
    }

    pub fn needs_link(&self) -> bool {
        !self.modules.is_subset(&self.linked)
    }

    /// Returns whether the file lists any module.
    fn read(&mut self, file: &Path) -> bool {
        let Some(bytes) = mapped(file) else { return false };
        let Ok(archive) = ArchiveFile::parse(&*bytes) else { return self.read_object(&bytes).is_some() };
        let read_member = |member: object::read::archive::ArchiveMember| match member.is_thin() {
            true => self.read(&file.with_file_name(OsStr::from_bytes(member.name()))),
            false => member.data(&*bytes).ok().and_then(|object| self.read_object(object)).is_some(),
        };
        archive.members().flatten().map(read_member).filter(|lists| *lists).count() > 0
    }

    fn read_object(&mut self, bytes: &[u8]) -> Option<()> {
        let header = elf::FileHeader64::<LittleEndian>::parse(bytes).ok()?;
        let sections = header
            .sections(LittleEndian, bytes)
            .ok()
            .filter(|_| header.e_type(LittleEndian) == elf::ET_REL)?;
        let section =
            |name: &[u8]| sections.section_by_name(LittleEndian, name)?.1.data(LittleEndian, bytes).ok();
        let fatbin = section(b"__nv_relfatbin");
        for name in section(b"__nv_module_id")?.split(|byte| *byte == 0).filter(|name| !name.is_empty()) {
            match name.strip_prefix(b"def ") {
                Some(name) => drop(self.linked.insert(name.to_vec())),
                None => self.modules.extend(fatbin.map(|_| name.to_vec())),
            }
        }
        if self.archs.is_empty() {
            self.archs = fatbin.and_then(archs).unwrap_or_default();
        }
        Some(())
    }
}

/// The architectures of a fat binary's machine code, or of its PTX if it has no other.
fn archs(fatbin: &[u8]) -> Option<BTreeSet<Sm>> {
    const PTX: usize = 1;
    const SUFFIXES: [(usize, char); 2] = [(0x10_0000, 'a'), (0x20_0000, 'f')];
    let number = |at: usize, size: usize| {
        Some(
            fatbin
                .get(at..at.checked_add(size)?)?
                .iter()
                .rev()
                .fold(0, |sum, &byte| sum << 8 | usize::from(byte)),
        )
    };
    let (mut ptx, mut machine_code) = (BTreeSet::new(), BTreeSet::new());
    let mut at = number(6, 2)?;
    let end = at.checked_add(number(8, 8)?)?;
    while at < end {
        let flags = number(at + 40, 8)?;
        let suffix = SUFFIXES.iter().find(|(flag, _)| flags & flag != 0).map(|(_, suffix)| *suffix);
        let sm = Sm { number: number(at + 28, 4)? as u32, suffix };
        if number(at, 2)? == PTX { &mut ptx } else { &mut machine_code }.insert(sm);
        at = at.checked_add(number(at + 4, 4)?.max(1))?.checked_add(number(at + 8, 8)?)?;
    }
    Some(if machine_code.is_empty() { ptx } else { machine_code })
}
