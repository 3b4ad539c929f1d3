//! Parses a source with its first includes precompiled, where that gives what a plain parse would.

use std::collections::BTreeSet;
use std::ffi::{OsStr, OsString};
use std::hash::{Hash, Hasher};
use std::os::unix::ffi::OsStrExt;
use std::path::{self, Path, PathBuf};
use std::process::Output;
use std::time::SystemTime;
use std::{env, fs};

use memchr::memmem;
use twox_hash::XxHash3_64;

use super::Build;
use super::cc1::{Cc1, FOLDER_OPTIONS};
use super::dependencies::{escape, prerequisites, unescape};
use super::unit::{Pass, Unit};
use crate::args::{Headers, Kind};
use crate::headers::{Cache, End, Obstacle, Preamble, Record};
use crate::ir::Module;
use crate::words::{Text, Words};

/// The file that clang is told the preamble comes from.
const PREAMBLE: &str = "__cuclang_preamble.h";
/// With these, something else would be read or written.
#[rustfmt::skip]
const UNSUITED: &[&str] = &[
    "-H", "-Weverything", "-Wsystem-headers", "-Wunused-macros", "-Werror=unused-macros", "-add-plugin", "-debug-info-macro",
    "-fcoverage-mapping", "-fmodule", "-fplugin", "-ftime-", "-header-include", "-imacros", "-include-pch", "-iprefix",
    "-ivfsoverlay", "-iwith", "-load", "-plugin", "-serialize-diagnostic", "-v", "-working-directory", "--show-includes",
];
/// Making a header costs more than a parse, so one that other sources would share waits for so many of them.
const SHARERS: u8 = 6;

/// The header that a pass was parsed with.
pub struct Used {
    id: u64,
    has_users_files: bool,
}

struct Parse<'a> {
    build: &'a Build<'a>,
    unit: &'a Unit<'a>,
    pass: &'a Pass,
    cache: &'a Cache,
    preamble: Preamble<'a>,
}

/// A precompiled header that the pass could use.
struct Candidate {
    end: End,
    text: Vec<u8>,
    /// Where clang is told that it lies.
    path: PathBuf,
    /// Of the options and the text.
    key: XxHash3_64,
}

impl Build<'_> {
    /// `None` if the pass is to be parsed in the plain way, as is any that fails.
    pub(super) fn parse_precompiled(&self, unit: &Unit, pass: &Pass) -> Option<Output> {
        let is_unsuited =
            |word: &OsString| UNSUITED.iter().any(|it| word == *it || (it.len() > 2 && word.begins(it)));
        // A precompiled header's `using` declarations would be missing from the debug information.
        let describes_names = pass.job.joined("-debug-info-kind=").is_some_and(|kind| !kind.begins("line-"));
        let is_suited = !describes_names
            && unit.file.kind == Kind::Cuda
            && !unit.reads_input()
            && !pass.job.words().iter().any(is_unsuited);
        let cache = is_suited.then(|| self.headers.get_or_init(|| Cache::open(self.toolchain)))?.as_ref()?;
        let source = fs::read(&unit.file.path).ok()?;
        let mut preamble = Preamble::of(&source);
        // A header may be one of the copies.
        if !pass.copies.lock().expect("no holder panics").files.is_empty() {
            (pass.job.values("-include").count() == 1).then_some(())?;
            preamble.ends.truncate(1);
        }
        Parse { build: self, unit, pass, cache, preamble }.run()
    }

    /// Returns whether any pass had used a header. None that holds a user's files is used again.
    pub(super) fn distrust_headers(&self, unit: &Unit) -> bool {
        let used: Vec<_> = unit.passes.iter().filter_map(|pass| pass.precompiled.get()).collect();
        let cache = self.headers.get().and_then(Option::as_ref);
        used.iter()
            .filter(|used| used.has_users_files)
            .for_each(|used| cache.iter().for_each(|it| it.bar(used.id)));
        !used.is_empty()
    }
}

impl Parse<'_> {
    fn run(&self) -> Option<Output> {
        let (job, folders) = self.general_job();
        let folders: Vec<_> = folders.iter().map(|(option, folder)| (&**option, Path::new(folder))).collect();
        let mut may_make = true;
        for (rank, &end) in self.preamble.ends.iter().rev().enumerate() {
            let candidate = self.candidate(&job, end);
            let key = candidate.key.finish();
            let folders = self.searched(&candidate, &folders);
            let record = self.cache.record(key);
            let id =
                record.as_ref().map_or(key, |record| record.fingerprint(&folders, candidate.key.clone()));
            if let Some((record, header)) = record.zip(self.cache.header(key, id)) {
                return self.parse(&candidate, id, &record, &header);
            }
            let Some(count) = self.cache.tally(id) else { continue };
            // A source that is compiled again is being edited.
            let again = XxHash3_64::oneshot_with_seed(
                id,
                path::absolute(&self.unit.file.path).ok()?.as_os_str().as_bytes(),
            );
            let is_edited = rank == 0 && self.cache.tally(again) > Some(1);
            let is_shared = count >= if end.directives == 0 { 2 } else { SHARERS };
            if !may_make || !(is_edited || (is_shared && !self.preamble.adds_little(end))) {
                continue;
            }
            let Some(_claim) = self.cache.claim(key) else { continue };
            may_make = false;
            [id, again].into_iter().for_each(|id| self.cache.forget(id));
            match self.make(&candidate, &folders) {
                Ok((record, made)) => {
                    let id = record.fingerprint(&folders, candidate.key.clone());
                    let header = self.cache.add(key, &record, id, &made).unwrap_or(made);
                    return self.parse(&candidate, id, &record, &header);
                }
                Err(Obstacle::Unsuited) => self.cache.bar(id),
                Err(Obstacle::Changing) => {}
            }
        }
        None
    }

    /// What of the job decides how headers are parsed, and apart from that the user's folders of headers.
    fn general_job(&self) -> (Words, Vec<(OsString, OsString)>) {
        let (mut general, mut folders) = (Words::new(), Vec::new());
        let mut words = self.pass.job.for_any_file().options().into_iter();
        while let Some(word) = words.next() {
            let folder = FOLDER_OPTIONS.iter().any(|option| word == *option).then(|| words.next()).flatten();
            match folder {
                Some(folder) if Path::new(&folder).starts_with(&self.build.toolchain.root) => {
                    general.extend([word, folder])
                }
                Some(folder) => folders.push((word, folder)),
                None => general.push(word),
            }
        }
        (general, folders)
    }

    fn candidate(&self, job: &Words, end: End) -> Candidate {
        let (text, mut key) = (self.preamble.text(end), XxHash3_64::new());
        let is_beside = self.looks_beside_source(&text);
        let path = if is_beside {
            self.unit.file.path.with_file_name(PREAMBLE)
        } else {
            Path::new("/").join(PREAMBLE)
        };
        let beside = (path.is_relative().then(|| env::current_dir().ok()), &path);
        (
            &self.build.toolchain.settings.key,
            job,
            &text,
            beside,
            self.build.invocation.dependencies.wanted == Some(Headers::Users),
        )
            .hash(&mut key);
        Candidate { end, text, path, key }
    }

    fn looks_beside_source(&self, text: &[u8]) -> bool {
        let is_plain = |line: &[u8]| line.is_empty() || line.starts_with(b"#include <");
        let is_definition = |line: &[u8]| line.starts_with(b"#define") && !line.contains(&b'"');
        !text.split(|byte| *byte == b'\n').all(|line| is_plain(line) || is_definition(line))
    }

    /// `-include` looks in the working folder first.
    fn searched<'f>(
        &'f self,
        candidate: &Candidate,
        named: &[(&'f OsStr, &'f Path)],
    ) -> Vec<(&'f OsStr, &'f Path)> {
        let beside = self.unit.file.path.parent().filter(|_| self.looks_beside_source(&candidate.text));
        let here = (self.pass.job.values("-include").count() > 1).then_some(Path::new(""));
        beside
            .into_iter()
            .chain(here)
            .map(|folder| (OsStr::new(""), folder))
            .chain(named.iter().copied())
            .collect()
    }

    fn scratch(&self, extension: &str) -> Option<PathBuf> {
        let name = self.unit.pass_path(self.pass.sm, &format!("preamble.{extension}"));
        Some(self.build.runner.scratch().ok()?.join(name.file_name()?))
    }

    /// The options that show clang the preamble, which is no file of the user's.
    fn remapping(&self, candidate: &Candidate) -> Option<Words> {
        let (text, overlay) = self.scratch("h").zip(self.scratch("yaml"))?;
        let quoted =
            |path: &Path| Some(format!("'{}'", path::absolute(path).ok()?.to_str()?.replace('\'', "''")));
        let file = format!(
            "{{type: file, name: {}, external-contents: {}}}",
            quoted(&candidate.path)?,
            quoted(&text)?
        );
        fs::write(&text, &candidate.text).ok()?;
        fs::write(&overlay, format!("{{version: 0, use-external-names: false, roots: [{file}]}}")).ok()?;
        Some(words!["-ivfsoverlay", overlay])
    }

    fn make(
        &self,
        candidate: &Candidate,
        folders: &[(&OsStr, &Path)],
    ) -> Result<(Record, PathBuf), Obstacle> {
        let (rule, header) = self.scratch("d").zip(self.scratch("pch")).ok_or(Obstacle::Changing)?;
        let job = self.pass.job.for_any_file().reading(&candidate.path);
        let job = job.with(self.remapping(candidate).ok_or(Obstacle::Changing)?);
        let job = job.with(words!["-dependency-file", rule, "-MT", "object"]);
        let read_by = |options: Words| {
            let output = self.build.runner.capture(&self.build.cc1(self.unit, &job.clone().with(options)));
            let output = output.map_err(|_| Obstacle::Changing)?;
            output.status.success().then_some(()).ok_or(Obstacle::Unsuited)?;
            let rule = fs::read(&rule).map_err(|_| Obstacle::Changing)?;
            let files = prerequisites(&rule).filter(|file| !file.ends_with(PREAMBLE.as_bytes()));
            Ok((files.map(<[u8]>::to_vec).collect::<Vec<_>>(), output.stderr))
        };
        let started = SystemTime::now();
        let mut options = words!["-sys-header-deps", "-emit-pch", "-fno-pch-timestamp", "-o", header];
        // That is earlier than usual, so it is not done to a user's templates, which may need what the source declares.
        let is_users = |line: &[u8]| {
            let name = line.strip_prefix(b"#include <").and_then(|rest| rest.strip_suffix(b">"));
            name.is_some_and(|name| {
                folders.iter().any(|(_, folder)| folder.join(OsStr::from_bytes(name)).exists())
            })
        };
        let has_users = folders.iter().any(|(option, _)| option.is_empty())
            || candidate.text.split(|byte| *byte == b'\n').any(is_users);
        options.extend((!has_users).then(|| "-fpch-instantiate-templates".into()));
        let (all, warnings) = read_by(options)?;
        let users = (self.build.invocation.dependencies.wanted == Some(Headers::Users))
            .then(|| read_by(words!["-Eonly"]))
            .transpose()?;
        let files: Vec<_> = all.iter().map(|file| unescape(file)).collect();
        // `-D` and `-include` may name headers too.
        let forced = job.values("-include").map(|name| word!["\"", name, "\""]);
        let named = job.values("-D").map(Into::into).chain(forced).collect::<Words>().join(OsStr::new(" "));
        let own = [&candidate.text[..], b"#", named.as_bytes()].concat();
        let mut record = Record::of(&files, &own, &self.build.toolchain.root, started)?;
        (record.prerequisites, record.warnings) = (users.map_or(all, |(files, _)| files), warnings);
        // Clang gives the files of a precompiled header their absolute names.
        let names_files = self.pass.job.joined("-debug-info-kind=").is_some();
        if names_files && record.files.iter().any(|file| file.is_relative()) {
            return Err(Obstacle::Unsuited);
        }
        self.is_faithful(candidate, &record, &header).ok_or(Obstacle::Unsuited)?;
        Ok((record, header))
    }

    /// From a precompiled header, clang initialises variables in another order, and forgets which device variables the host
    /// uses. So the preamble alone must give the same code both ways.
    fn is_faithful(&self, candidate: &Candidate, record: &Record, header: &Path) -> Option<()> {
        let path = self.scratch("ll")?;
        let code = |job: Cc1| {
            let job =
                job.without_pair("-dependency-file").reading(&candidate.path).with(words!["-w", "-o", path]);
            self.build
                .runner
                .capture(&self.build.cc1(self.unit, &job))
                .ok()?
                .status
                .success()
                .then_some(())?;
            let mut module = Module::read(&path).ok()?;
            // Metadata holds places in the source, which are counted in another way.
            module.items.retain(|item| !item.starts_with('!'));
            Some(module.items)
        };
        let job = self.build.front_end_job(self.unit, self.pass).with(self.remapping(candidate)?);
        let precompiled = code(job.clone().starting_from(header, candidate.text.len()))?;
        let initialisers =
            precompiled.iter().filter(|item| item.starts_with("define internal void @__cxx_global_var_init"));
        ((record.files.is_empty() && initialisers.count() < 2) || precompiled == code(job)?).then_some(())
    }

    fn parse(&self, candidate: &Candidate, id: u64, record: &Record, header: &Path) -> Option<Output> {
        let (build, unit, pass) = (self.build, self.unit, self.pass);
        let job = build
            .front_end_job(unit, pass)
            .with(self.remapping(candidate)?)
            .starting_from(header, candidate.end.bytes);
        let ir = unit.pass_path(pass.sm, "ll");
        let tool = build.cc1(unit, &job).writing("-o", &ir);
        let mut output = build.runner.capture(&build.reading_copies(unit, pass, &tool).ok()?).ok()?;
        output.status.success().then_some(())?;
        let here =
            record.files.iter().any(|file| file.is_relative()).then(|| env::current_dir().ok()).flatten();
        let names_moved_file = |text: &[u8]| {
            here.iter().any(|here| memmem::find(text, here.join("").as_os_str().as_bytes()).is_some())
        };
        let messages = self.as_of_source(&[&record.warnings[..], &output.stderr].concat());
        let messages = messages.filter(|_| !names_moved_file(&output.stderr));
        let Some(messages) =
            messages.filter(|_| here.is_none() || !fs::read(&ir).is_ok_and(|ir| names_moved_file(&ir)))
        else {
            self.cache.bar(id);
            return None;
        };
        output.stderr = messages;
        if build.invocation.dependencies.wanted.is_some() {
            self.complete_rule(record, header)?;
        }
        let _ = pass.precompiled.set(Used { id, has_users_files: !record.files.is_empty() });
        Some(output)
    }

    /// The messages with the source in the preamble's place, if they only say what that includes.
    fn as_of_source(&self, messages: &[u8]) -> Option<Vec<u8>> {
        let line = |line: &[u8]| {
            let Some(place) = memmem::find(line, PREAMBLE.as_bytes()) else {
                return memmem::find(line, b"pop_macro").is_none().then(|| line.to_vec());
            };
            let start = memmem::find(line, b"In file included from ")? + "In file included from ".len();
            let (number, rest) =
                str::from_utf8(&line[place + PREAMBLE.len()..]).ok()?.strip_prefix(':')?.split_once(':')?;
            let number = self.preamble.source_line(number.parse().ok()?)?;
            Some(
                [&line[..start], word![self.unit.file.path, format!(":{number}:{rest}")].as_bytes()].concat(),
            )
        };
        // Clang takes the source's first line to include the precompiled header.
        let has = |line: &[u8], part: &str| memmem::find(line, part.as_bytes()).is_some();
        let lines: Vec<_> = messages.split_inclusive(|byte| *byte == b'\n').collect();
        let is_extra = |at: usize| {
            let is_next_outermost =
                lines.get(at + 1).is_some_and(|next| has(next, PREAMBLE) || has(next, "<built-in>"));
            is_next_outermost && has(lines[at], "In file included from ") && has(lines[at], ":1:")
        };
        Some(
            (0..lines.len())
                .filter(|&at| !is_extra(at))
                .map(|at| line(lines[at]))
                .collect::<Option<Vec<_>>>()?
                .concat(),
        )
    }

    /// Clang lists the header's files by other names, and in another order.
    fn complete_rule(&self, record: &Record, header: &Path) -> Option<()> {
        let path = self.unit.pass_path(self.pass.sm, "d");
        let rule = fs::read(&path).ok()?;
        let whole = |file: &[u8]| path::absolute(unescape(file)).ok();
        let known: BTreeSet<_> =
            record.prerequisites.iter().map(|file| whole(file)).chain([Some(header.into())]).collect();
        let source = escape(self.unit.file.path.as_os_str());
        let is_new = |file: &&[u8]| !file.ends_with(PREAMBLE.as_bytes()) && !known.contains(&whole(file));
        let (own, later): (Vec<_>, Vec<_>) =
            prerequisites(&rule).filter(is_new).partition(|file| whole(file) == whole(source.as_bytes()));
        let files = own.into_iter().chain(record.prerequisites.iter().map(Vec::as_slice)).chain(later);
        fs::write(&path, files.collect::<Vec<_>>().join(&b' ')).ok()
    }
}
