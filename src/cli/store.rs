//! `cuclang store`

use std::path::PathBuf;

use indicatif::DecimalBytes;
use itertools::{Itertools, iproduct};
use serde::Serialize;

use super::{Context, print, print_json};
use crate::base::error::{Error, Result};
use crate::base::inventory::Depth;
use crate::base::platform::Platform;
use crate::base::report;
use crate::project::{LockPolicy, Project};
use crate::store::{self, Damaged, Entry, Shelf};
use crate::toolchain::Toolchain;
use crate::toolchain::tree::{Compiler, DESCRIPTION};

#[derive(clap::Args)]
pub struct Args {
    #[command(subcommand)]
    command: Command,
    /// Print JSON
    #[arg(long, global = true)]
    json: bool,
}

#[derive(clap::Subcommand)]
enum Command {
    /// List the toolchains, the projects that use them, and the space taken
    List,
    /// Read every stored file, and repair what has changed
    Verify {
        /// Only report, and fail if anything is damaged
        #[arg(long)]
        dry_run: bool,
    },
    /// Remove what no known project and no running command uses
    Gc {
        /// Only list what would go
        #[arg(long)]
        dry_run: bool,
    },
}

#[derive(Serialize)]
struct Listing {
    toolchains: Vec<Listed>,
    header_cache_bytes: u64,
    bytes: u64,
}

#[derive(Serialize)]
struct Listed {
    name: String,
    path: PathBuf,
    bytes: u64,
    projects: Vec<PathBuf>,
}

pub fn run(context: &Context, &Args { ref command, json }: &Args) -> Result<()> {
    match *command {
        Command::List => list(context, json),
        Command::Verify { dry_run } => verify(context, dry_run, json),
        Command::Gc { dry_run } => collect(context, dry_run, json),
    }
}

fn list(Context { store, .. }: &Context, json: bool) -> Result<()> {
    let (entries, known) = (store.entries(), store.projects()?);
    let listed = |entry: &Entry| Listed {
        name: name(entry),
        path: entry.path.clone(),
        bytes: store::bytes(std::slice::from_ref(entry)),
        projects: known
            .iter()
            .filter(|project| project.uses(&entry.key) && !project.is_gone())
            .map(|project| project.manifest.clone())
            .collect(),
    };
    // The others are links into a shared one.
    let is_whole = |entry: &Entry| !entry.path.join(DESCRIPTION).is_symlink();
    let is_toolchain =
        |entry: &&Entry| matches!(entry.shelf, Shelf::Toolchains | Shelf::Projects) && is_whole(entry);
    let toolchains = entries.iter().filter(is_toolchain).map(listed);
    let listing = Listing {
        toolchains: toolchains.sorted_by(|a, b| a.name.cmp(&b.name)).collect(),
        header_cache_bytes: store::bytes(
            &entries.iter().filter(|entry| entry.shelf == Shelf::Caches).cloned().collect_vec(),
        ),
        bytes: store::bytes(&entries),
    };
    if json {
        return print_json(&listing);
    }
    for Listed { name, path, bytes, projects } in &listing.toolchains {
        print(format_args!("{name} ({})\n  at       {}\n", DecimalBytes(*bytes), path.display()))?;
        if projects.is_empty() {
            print("  used by  no project\n")?;
        }
        projects.iter().try_for_each(|project| print(format_args!("  used by  {}\n", project.display())))?;
    }
    print(format_args!("The header cache holds {}\n", DecimalBytes(listing.header_cache_bytes)))?;
    print(format_args!(
        "{} holds {}, with shared files counted once\n",
        store.root().display(),
        DecimalBytes(listing.bytes)
    ))
}

fn verify(context: &Context, dry_run: bool, json: bool) -> Result<()> {
    let entries = context.store.entries();
    let damaged = context.store.damaged(&entries, Depth::Contents)?;
    if json {
        print_json(&damaged)?;
    } else {
        damaged.iter().try_for_each(|Damaged { entry, damage, .. }| {
            print(format_args!("{}: {damage}\n", entry.path.display()))
        })?;
    }
    if dry_run && !damaged.is_empty() {
        return Err(Error::new("the store is damaged").hint("`cuclang store verify` repairs it"));
    }
    if !dry_run {
        context.store.purge(&entries, &damaged)?;
        reinstall(context, &damaged)?;
    }
    let outcome = if damaged.is_empty() { "all whole".into() } else { format!("repaired {}", damaged.len()) };
    report::status("Verified", format_args!("{} entries; {outcome}", entries.len()));
    Ok(())
}

/// Editors and build folders know toolchains by path, so those must come back at once. The rest
/// returns when it is next used.
fn reinstall(context: &Context, damaged: &[Damaged]) -> Result<()> {
    let lost =
        || damaged.iter().map(|it| &it.entry).filter(|it| it.shelf != Shelf::Unpacked && !it.path.exists());
    let mut known = context.store.projects()?;
    known.retain(|project| !project.is_gone() && lost().any(|entry| project.uses(&entry.key)));
    let for_project = |manifest: &PathBuf| -> Result<()> {
        let project = Project::open(manifest)?;
        let lock = project.lock(context.fetcher(), LockPolicy::Locked)?;
        let choices = iproduct!(project.possible_requests()?, [Compiler::Clang, Compiler::Nvidia]);
        let installers = choices.filter_map(|(request, compiler)| {
            project.installer(context.fetcher(), request, &lock, Platform::HOST, compiler).ok()
        });
        installers
            .filter(|it| lost().any(|entry| [it.slot_key(), it.plan.describe().key].contains(&entry.key)))
            .try_for_each(|installer| installer.in_store().map(drop))
    };
    let failures =
        known.iter().filter_map(|project| {
            let failure = for_project(&project.manifest).err()?;
            Some(failure.context(format!(
                "removed the damage, but could not install for {}",
                project.manifest.display()
            )))
        });
    report::all_but_last(failures.collect())
}

fn collect(context: &Context, dry_run: bool, json: bool) -> Result<()> {
    let collected = context.store.collect(dry_run)?;
    if json {
        print_json(&collected)?;
    } else if dry_run {
        for (shelf, entries) in &collected.entries.iter().chunk_by(|entry| entry.shelf) {
            match shelf {
                Shelf::Toolchains => {
                    print(entries.map(|it| format!("{}: {}\n", name(it), it.path.display())).join(""))
                }
                _ => print(format_args!("{} in {}\n", entries.count(), context.store.shelf(shelf).display())),
            }?;
        }
    }
    let verb = if dry_run { "Would free" } else { "Freed" };
    report::status(verb, DecimalBytes(collected.bytes));
    Ok(())
}

fn name(entry: &Entry) -> String {
    Toolchain::at(&entry.path).map_or("a damaged toolchain".into(), |Toolchain { description, .. }| {
        let form = match entry.key.split('-').nth(1) {
            Some("nix") => ", for Nix",
            Some(_) => ", for sandboxes",
            None => "",
        };
        format!(
            "LLVM {} with CUDA {} for {}{form}",
            description.llvm,
            description.cuda,
            description.archs.iter().format(", ")
        )
    })
}
