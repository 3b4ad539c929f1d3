//! Looks at this machine, and says what to do about each problem.

use std::env;
use std::fmt;
use std::path::Path;

use indicatif::HumanBytes;
use itertools::Itertools;
use rustix::fs::{Access, access, statvfs};
use serde::Serialize;
use url::Url;

use crate::base::error::Error;
use crate::base::inventory::Depth;
use crate::base::report::{BAD, DOUBTFUL, GOOD};
use crate::compat::gpu::{Driver, Gpus, Problem};
use crate::compat::{Combination, Needs};
use crate::fetch::Fetcher;
use crate::net::source::Source;
use crate::output::sandbox::namespaces;
use crate::spec::manifest::Request;
use crate::store::{Damaged, Store};

/// The default toolchain, with its archives while they are unpacked.
const ROOM_FOR_A_TOOLCHAIN: u64 = 800 << 20;

#[derive(Serialize)]
pub struct Finding {
    subject: &'static str,
    pub level: Level,
    message: String,
    remedy: Option<String>,
}

#[derive(Clone, Copy, PartialEq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Level {
    Ok,
    /// Some feature is unavailable, but toolchains install and compile.
    Note,
    Problem,
}

pub fn examine(Fetcher { store, network }: Fetcher, requests: &[&Request]) -> Vec<Finding> {
    // Before the driver starts its threads, since this forks.
    let namespaces = user_namespaces();
    let gpus = Gpus::find();
    let mut findings = vec![driver(&gpus)];
    let cards = gpus.driver().into_iter().flat_map(|driver| &driver.gpus);
    findings.extend(cards.map(|gpu| Finding::ok("GPU", format!("{} ({})", gpu.name, gpu.arch))));
    findings.extend(requests.iter().map(|request| fit(request, gpus.driver())));
    findings.extend(network.addresses.mirrors().map(|(source, url)| mirror(source, url, requests)));
    findings.extend(stubs_on_path());
    findings.extend([namespaces, store_health(store), free_disk(store)]);
    findings
}

fn driver(gpus: &Gpus) -> Finding {
    match gpus {
        Gpus::Ready(driver) => Finding::ok(
            "driver",
            format!("{}, at {} ({})", driver.describe(), driver.path.display(), driver.platform()),
        ),
        Gpus::Absent(Problem::NoLibrary) => {
            let absent = Error::new("no GPU and no driver: programs compile here, but do not run").hint(
                "to run them elsewhere, use `cuclang smoke --emit DIR`; in a container, pass --gpus all",
            );
            Finding::of("driver", Level::Note, &absent)
        }
        Gpus::Absent(problem) => Finding::of("driver", Level::Note, &problem.explain()),
        Gpus::Unusable(problem) => Finding::of("driver", Level::Problem, &problem.explain()),
    }
}

/// Whether one toolchain of the manifest builds programs that run here.
fn fit(request: &Request, driver: Option<&Driver>) -> Finding {
    let (name, asked) = (request.name(), Combination::of(request));
    let verdict = match asked.check() {
        Ok(verdict) => verdict,
        Err(refusal) => return Finding::of("manifest", Level::Problem, &refusal),
    };
    if let Some(missing) = request.missing_folders().next() {
        return Finding::of("manifest", Level::Note, &missing.hint("correct `path` in the manifest"));
    }
    let Some(driver) = driver else {
        return Finding::ok("manifest", format!("nothing rules out {name}"));
    };
    let needs = Needs { cuda: &asked.cuda.into(), archs: &asked.archs, ptx_of: &verdict.ptx_of };
    if let Some(obstacle) = driver.gpus.iter().find_map(|gpu| needs.obstacle(driver, gpu)) {
        return Finding::of("manifest", Level::Problem, &obstacle.context(name));
    }
    match driver.gpus.iter().find(|gpu| !asked.archs.iter().any(|arch| arch.runs_on(gpu.arch))) {
        None => Finding::ok("manifest", format!("{name} suits this driver and every GPU")),
        Some(gpu) => {
            let slow = Error::new(format!(
                "{name} has only PTX for the {}: programs start slowly, and -fgpu-rdc ones not at all",
                gpu.name
            ))
            .hint(format!("add \"{}\" to cuda.archs", gpu.arch));
            Finding::of("manifest", Level::Note, &slow)
        }
    }
}

/// Programs load the name that ends in `.1`, but some libraries try the bare name first.
fn stubs_on_path() -> Vec<Finding> {
    let is_stub = |file: &Path| {
        file.canonicalize().is_ok_and(|real| real.parent().is_some_and(|dir| dir.ends_with("stubs")))
    };
    let path = env::var_os("LD_LIBRARY_PATH").unwrap_or_default();
    let stubs = env::split_paths(&path).filter_map(|dir| {
        ["libcuda.so.1", "libcuda.so"].map(|name| dir.join(name)).into_iter().find(|file| is_stub(file))
    });
    let finding = |stub: std::path::PathBuf| {
        let error = Error::new(format!("{} is a stub, and hides the driver from programs", stub.display()))
            .hint("the stub is only for linking: take its folder out of LD_LIBRARY_PATH");
        Finding::of("loader", Level::Problem, &error)
    };
    stubs.map(finding).collect()
}

fn mirror(source: Option<&Source>, url: &Url, requests: &[&Request]) -> Finding {
    if let Some(channel @ Source::Channel(_)) = source
        && !requests.iter().any(|request| request.channels.contains(channel))
    {
        let sources = Source::FIXED.iter().filter(|source| **source != Source::Folder).join(", ");
        let unused =
            Error::new(format!("mirrors.{channel} is a private channel that no manifest here names"))
                .hint(format!("if it is meant for one of the sources, its key is one of: {sources}"));
        return Finding::of("mirror", Level::Note, &unused);
    }
    let whose = source.map_or("all".into(), |source| format!("{source}'s"));
    match url.to_file_path() {
        Ok(dir) if url.scheme() == "file" && !dir.exists() => {
            let missing = Error::new(format!("{} does not exist", dir.display()))
                .hint("`cuclang mirror DIR` writes one");
            Finding::of("mirror", Level::Note, &missing)
        }
        _ => Finding::ok("mirror", format!("{whose} archives come from {url}")),
    }
}

fn user_namespaces() -> Finding {
    match namespaces::probe() {
        Ok(()) => Finding::ok("namespaces", "user namespaces are allowed".into()),
        Err(forbidden) => Finding::of("namespaces", Level::Note, &forbidden),
    }
}

fn store_health(store: &Store) -> Finding {
    let root = store.root().display();
    if access(nearest_existing(store), Access::WRITE_OK).is_err() {
        let error =
            Error::new(format!("{root} cannot be written")).hint("set CUCLANG_HOME to a folder of your own");
        return Finding::of("store", Level::Problem, &error);
    }
    let entries = store.entries();
    match store.damaged(&entries, Depth::Sizes).as_deref() {
        Ok([]) => Finding::ok("store", format!("{root} has no file that is missing or short")),
        Ok([Damaged { entry, damage, .. }, ..]) => {
            Finding::of("store", Level::Problem, &Error::damaged_entry(&entry.path).because(damage))
        }
        Err(error) => Finding::of("store", Level::Problem, error),
    }
}

fn free_disk(store: &Store) -> Finding {
    match statvfs(nearest_existing(store)).map(|disk| disk.f_bavail * disk.f_frsize) {
        Ok(free) if free >= ROOM_FOR_A_TOOLCHAIN => Finding::ok("disk", format!("{} free", HumanBytes(free))),
        Ok(free) => {
            let error = Error::new(format!(
                "{} free, and a toolchain needs {}",
                HumanBytes(free),
                HumanBytes(ROOM_FOR_A_TOOLCHAIN)
            ))
            .hint("free some space, or set CUCLANG_HOME to a folder on a larger disk");
            Finding::of("disk", Level::Problem, &error)
        }
        Err(error) => Finding::of("disk", Level::Problem, &std::io::Error::from(error).into()),
    }
}

fn nearest_existing(store: &Store) -> &Path {
    store.root().ancestors().find(|dir| dir.exists()).expect("the root folder exists")
}

impl Finding {
    fn ok(subject: &'static str, message: String) -> Self {
        Self { subject, level: Level::Ok, message, remedy: None }
    }

    fn of(subject: &'static str, level: Level, error: &Error) -> Self {
        Self { subject, level, message: error.chain(), remedy: error.advice().map(str::to_owned) }
    }
}

impl fmt::Display for Finding {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (style, word) = match self.level {
            Level::Ok => (GOOD, "ok"),
            Level::Note => (DOUBTFUL, "note"),
            Level::Problem => (BAD, "problem"),
        };
        writeln!(f, "{style}{word:8}{style:#}{:12}{}", self.subject, self.message)?;
        self.remedy.iter().try_for_each(|remedy| writeln!(f, "{:20}help: {remedy}", ""))
    }
}
