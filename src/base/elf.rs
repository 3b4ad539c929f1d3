//! What a program or shared library needs in order to start.

use std::io;
use std::path::Path;

use object::read::ReadCache;
use object::read::elf::{Dyn, FileHeader, ProgramHeader};
use object::{Endianness, elf};

use crate::base::platform::Platform;
use crate::base::version::Version;

/// How the names of glibc's libraries begin. They come from the machine that runs a toolchain.
const GLIBC: [&str; 8] =
    ["ld-linux", "libc.", "libdl.", "libm.", "libpthread.", "libresolv.", "librt.", "libutil."];

pub struct Elf {
    pub platform: Option<Platform>,
    pub names_loader: bool,
    /// Apart from glibc's.
    pub libraries: Vec<String>,
    /// Where it says they are.
    pub folders: Vec<String>,
    pub glibc: Option<Version>,
}

impl Elf {
    /// `None` for any other kind of file.
    pub fn read(path: &Path) -> io::Result<Option<Self>> {
        Ok(Self::parse(&ReadCache::new(fs_err::File::open(path)?.into_file())).ok())
    }

    fn parse(file: &ReadCache<std::fs::File>) -> object::Result<Self> {
        let header = elf::FileHeader64::<Endianness>::parse(file)?;
        let order = header.endian()?;
        let sections = header.sections(order, file)?;
        let text = |bytes| String::from_utf8_lossy(bytes).into_owned();
        let (mut libraries, mut folders, mut glibc) = (Vec::new(), Vec::new(), None);
        if let Some((entries, link)) = sections.dynamic(order, file)? {
            let strings = sections.strings(order, file, link)?;
            for entry in entries {
                match entry.tag(order) {
                    elf::DT_NEEDED => libraries.push(text(entry.string(order, strings)?)),
                    elf::DT_RPATH | elf::DT_RUNPATH => {
                        folders.extend(text(entry.string(order, strings)?).split(':').map(String::from));
                    }
                    _ => {}
                }
            }
        }
        if let Some((mut needs, link)) = sections.gnu_verneed(order, file)? {
            let strings = sections.strings(order, file, link)?;
            while let Some((_, mut versions)) = needs.next()? {
                while let Some(version) = versions.next()? {
                    let name = text(version.name(order, strings)?);
                    glibc = glibc.max(name.strip_prefix("GLIBC_").and_then(|number| number.parse().ok()));
                }
            }
        }
        libraries.retain(|name| !GLIBC.iter().any(|start| name.starts_with(start)));
        let segments = header.program_headers(order, file)?;
        Ok(Self {
            platform: match header.e_machine(order) {
                elf::EM_X86_64 => Some(Platform::Linux64),
                elf::EM_AARCH64 => Some(Platform::LinuxAarch64),
                _ => None,
            },
            names_loader: segments.iter().any(|segment| segment.p_type(order) == elf::PT_INTERP),
            libraries,
            folders,
            glibc,
        })
    }
}
