//! What a precompiled header was made from, and whether the same would be read now.

use std::collections::{BTreeSet, HashSet};
use std::ffi::OsStr;
use std::fs;
use std::hash::{Hash, Hasher};
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime, UNIX_EPOCH};

use memchr::memmem;
use twox_hash::XxHash3_64;

/// A precompiled header would not give these their effect of the moment.
const UNREPEATABLE: [&str; 6] =
    ["__DATE__", "__TIME__", "__TIMESTAMP__", "__BASE_FILE__", "pragma clang section", "redefine_extname"];
/// A precompiled header forgets what has been pushed and not popped.
const STACKS: [[&str; 2]; 3] =
    [["visibility push", "visibility pop"], ["attribute push", "attribute pop"], ["push_macro", "pop_macro"]];

/// On disk, the three lists have a NUL after each item, and one more after each list. The warnings follow.
#[derive(Default, Hash)]
pub struct Record {
    /// The files that were read and may change. The toolchain's own are covered by its key.
    pub files: Vec<PathBuf>,
    /// Every name that may have been looked for, and the folders on the way to each.
    names: BTreeSet<Vec<u8>>,
    /// The files for a dependency rule, escaped as clang wrote them.
    pub prerequisites: Vec<Vec<u8>>,
    pub warnings: Vec<u8>,
}

pub enum Obstacle {
    /// A file has changed too lately to tell which version clang read.
    Changing,
    Unsuited,
}

impl Record {
    /// `read` are the files that clang has read since `started`, apart from the preamble, whose text is in `own`.
    pub fn of(read: &[PathBuf], own: &[u8], root: &Path, started: SystemTime) -> Result<Self, Obstacle> {
        let mut record = Self::default();
        let mut pushed = [0; STACKS.len()];
        record.add_names(own);
        for (path, is_own) in read.iter().map(|path| (&**path, false)).chain([(Path::new(""), true)]) {
            let text = if is_own { own.to_vec() } else { fs::read(path).map_err(|_| Obstacle::Changing)? };
            record.add_names(&text);
            if !is_own {
                // A macro may have spelled its name.
                path.file_name().into_iter().for_each(|name| record.add_name(name.as_bytes()));
                let tails = path
                    .iter()
                    .enumerate()
                    .map(|(skipped, _)| path.iter().skip(skipped).collect::<PathBuf>());
                let file = path.metadata().map_err(|_| Obstacle::Changing)?;
                if path.starts_with(root) && file.permissions().readonly() {
                    continue;
                }
                tails.skip(1).for_each(|tail| record.add_name(tail.as_os_str().as_bytes()));
                if may_have_changed(&file, started) {
                    return Err(Obstacle::Changing);
                }
                record.files.push(path.to_owned());
            }
            let count = |part: &str| memmem::find_iter(&text, part).count().cast_signed();
            if UNREPEATABLE.into_iter().any(|part| count(part) > 0) {
                return Err(Obstacle::Unsuited);
            }
            pushed.iter_mut().zip(STACKS).for_each(|(depth, [push, pop])| *depth += count(push) - count(pop));
        }
        pushed.iter().all(|depth| *depth <= 0).then_some(record).ok_or(Obstacle::Unsuited)
    }

    /// `__has_include` leaves no trace of a file that it did not find, so whatever a directive quotes counts.
    fn add_names(&mut self, text: &[u8]) {
        let mut end = 0;
        for start in memchr::memchr_iter(b'#', text) {
            if start < end {
                continue;
            }
            let line_ends = memchr::memchr_iter(b'\n', &text[start..]).map(|it| start + it);
            end = line_ends
                .into_iter()
                .find(|&it| !text[..it].trim_ascii_end().ends_with(b"\\"))
                .unwrap_or(text.len());
            for open in memchr::memchr2_iter(b'<', b'"', &text[start..end]) {
                let rest = &text[start + open + 1..end];
                let length = rest.iter().position(|byte| b">\"<\n\0".contains(byte));
                let name =
                    length.filter(|&length| b">\"".contains(&rest[length])).map(|length| &rest[..length]);
                name.into_iter().for_each(|name| self.add_name(name));
            }
        }
    }

    fn add_name(&mut self, name: &[u8]) {
        let ends = memchr::memchr_iter(b'/', name).chain([name.len()]);
        self.names.extend(ends.filter(|end| *end > 0).map(|end| name[..end].to_vec()));
    }

    /// Differs once a file has other contents, or a name would be found in another of these folders or the files' own.
    pub fn fingerprint(&self, folders: &[(&OsStr, &Path)], mut hasher: XxHash3_64) -> u64 {
        self.hash(&mut hasher);
        self.files.iter().for_each(|file| fs::read(file).ok().hash(&mut hasher));
        self.files
            .iter()
            .any(|file| file.is_relative())
            .then(std::env::current_dir)
            .map(Result::ok)
            .hash(&mut hasher);
        let own: BTreeSet<_> = self.files.iter().filter_map(|file| file.parent()).collect();
        let names: HashSet<&[u8]> = self.names.iter().map(Vec::as_slice).collect();
        // No listing of a folder shows these.
        let is_indirect = |name: &&[u8]| {
            name.starts_with(b"/")
                || memmem::find(name, b"./").is_some()
                || memmem::find(name, b"//").is_some()
        };
        let indirect: Vec<_> = self.names.iter().map(Vec::as_slice).filter(is_indirect).collect();
        for (option, folder) in
            folders.iter().copied().chain(own.into_iter().map(|folder| (OsStr::new(""), folder)))
        {
            let mut found = Vec::new();
            find(&Path::new(".").join(folder), b"", &names, &mut found);
            let is_there = |name: &&&[u8]| folder.join(OsStr::from_bytes(name)).is_file();
            found.extend(indirect.iter().filter(is_there).map(|name| name.to_vec()));
            found.sort();
            // A folder that has none of the names changes nothing, so compiles with other such folders share the header.
            if !found.is_empty() {
                (option, folder.as_os_str(), found).hash(&mut hasher);
            }
        }
        hasher.finish()
    }

    pub fn to_bytes(&self) -> Vec<u8> {
        let files = self.files.iter().map(|file| file.as_os_str().as_bytes()).collect();
        let lists: [Vec<&[u8]>; 3] = [
            files,
            self.names.iter().map(Vec::as_slice).collect(),
            self.prerequisites.iter().map(Vec::as_slice).collect(),
        ];
        lists
            .iter()
            .flat_map(|list| list.iter().flat_map(|item| [item, &b"\0"[..]]).chain([&b"\0"[..]]))
            .chain([&*self.warnings])
            .collect::<Vec<_>>()
            .concat()
    }

    /// A damaged record has another fingerprint, and so names no header.
    pub fn from_bytes(bytes: &[u8]) -> Self {
        let mut items = bytes.split(|byte| *byte == 0);
        let mut list =
            || items.by_ref().take_while(|item| !item.is_empty()).map(<[u8]>::to_vec).collect::<Vec<_>>();
        let files = list().iter().map(|file| OsStr::from_bytes(file).into()).collect();
        Self { files, names: list().into_iter().collect(), prerequisites: list(), warnings: list().concat() }
    }
}

/// The files below `folder` that have one of the names.
fn find(folder: &Path, prefix: &[u8], names: &HashSet<&[u8]>, found: &mut Vec<Vec<u8>>) {
    for entry in fs::read_dir(folder).into_iter().flatten().flatten() {
        let name = [prefix, entry.file_name().as_bytes()].concat();
        match names.contains(&name[..]) {
            true if entry.path().is_dir() => find(&entry.path(), &[&name[..], b"/"].concat(), names, found),
            true => found.push(name),
            false => {}
        }
    }
}

/// A file's times lag behind the clock by a tick of the kernel, or by two seconds where they have no fractions.
fn may_have_changed(file: &fs::Metadata, since: SystemTime) -> bool {
    let lag = Duration::from_millis(if file.ctime_nsec() == 0 { 2000 } else { 20 });
    UNIX_EPOCH + Duration::new(file.ctime().max(0).cast_unsigned(), file.ctime_nsec() as u32) + lag >= since
}
