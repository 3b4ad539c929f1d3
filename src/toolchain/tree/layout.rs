//! Where a package's files go, so that the whole looks like one CUDA toolkit.

use super::relocate::relocate;
use super::{Compiler, Content, Plan, Tree, own_llvm};
use crate::base::error::{Error, Result};
use crate::fetch::Unpacked;
use crate::fetch::recipe::{NVCC_FILES, Recipe};
use crate::spec::lock::{Locked, WHOLE_LLVM};
use crate::store::archive::{Contents, Kind, LICENCES, Placeholder};
use cuclang_cc::toolchain::REAL_CLANG;

pub fn add_package<'a>(tree: &mut Tree<'a>, plan: &Plan, package: &Unpacked<'a>) -> Result<()> {
    let Unpacked { archive, dir } = package;
    let (name, contents) = (&*archive.name, Contents::read(dir)?);
    Recipe::of(archive, plan.request, plan.locked)
        .check(&archive.label(), contents.entries.iter().map(|entry| &*entry.path))?;
    let layout = Layout::new(name, plan.locked);
    let placed =
        contents.entries.into_iter().filter_map(|entry| Some((layout.place(&entry.path)?, entry.kind)));
    // These only repeat in `lib` what the layout has moved there.
    let is_repeat = |path: &str, kind: &Kind| matches!(kind, Kind::Link(target) if path.starts_with("lib/") && target.contains("../targets/"));
    let is_others =
        |path: &str| plan.request.nvcc && plan.compiler == Compiler::Clang && NVCC_FILES.contains(&path);
    let mut files = placed
        .filter(|(path, kind)| !is_repeat(path, kind) && !is_others(path))
        .map(|(path, kind)| (path, Content::of(dir, kind)));
    if plan.locked.vendor_archive(WHOLE_LLVM) == Some(archive) {
        return own_llvm::add(tree, plan, &files.collect());
    }
    files.try_for_each(|(path, content)| tree.add(&path, name, movable(&path, content)?))?;
    for command in &contents.python_commands {
        let (path, script) = python_command(command)?;
        tree.add(&path, name, script)?;
    }
    Ok(())
}

/// pkg-config can find a file's own folder, so its files need not name the toolchain's.
fn movable(path: &str, content: Content) -> Result<Content> {
    match (path.rsplit_once('/'), content.placeholder()) {
        (Some(("lib/pkgconfig" | "share/pkgconfig", _)), Some(placeholder)) => {
            let bytes = relocate(&content.bytes()?, placeholder, b"${pcfiledir}/../..")?;
            Ok(Content::Made { bytes: bytes.into(), executable: false, placeholder: None })
        }
        _ => Ok(content),
    }
}

struct Layout {
    /// Folders to move: what a path begins with, and what it begins with instead.
    moves: Vec<(String, String)>,
    /// The `-22` that the channel appends to LLVM's programs, and that clang does not look for.
    version_suffix: Option<String>,
}

impl Layout {
    fn new(package: &str, locked: &Locked) -> Self {
        let cuda = locked.platform.cuda_target_dir();
        let mut moves = vec![
            (format!("{cuda}/include/"), "include/".into()),
            (format!("{cuda}/lib/"), "lib/".into()),
            ("lib64/".into(), "lib/".into()),
            ("python-scripts/".into(), "bin/".into()),
        ];
        moves.extend(LICENCES.map(|dir| (dir.into(), format!("share/licenses/{package}/"))));
        if let Some(series) = locked.python() {
            moves.push(("site-packages/".into(), format!("lib/python{series}/site-packages/")));
        }
        let is_llvm = package.starts_with("clang-") || package.starts_with("llvm-tools-");
        Self { moves, version_suffix: is_llvm.then(|| format!("-{}", locked.llvm.major())) }
    }

    fn place(&self, path: &str) -> Option<String> {
        // Stray licence copies, and scripts that conda would run but cuclang never does.
        if !path.contains('/') || path.starts_with("bin/.") || path.starts_with("etc/conda/") {
            return None;
        }
        let moved =
            self.moves.iter().find_map(|(from, to)| Some(format!("{to}{}", path.strip_prefix(from)?)));
        if moved.is_none() && path.starts_with("info/") {
            return None;
        }
        let program = self.version_suffix.as_ref().and_then(|suffix| path.strip_suffix(suffix));
        Some(match program {
            Some("bin/clang") => REAL_CLANG.to_owned(),
            Some(program) => program.to_owned(),
            None => moved.unwrap_or_else(|| path.to_owned()),
        })
    }
}

/// The script for an entry point, given as `name = module:function`.
fn python_command(command: &str) -> Result<(String, Content)> {
    let is_name =
        |text: &str| !text.is_empty() && text.chars().all(|c| c.is_ascii_alphanumeric() || "_.-".contains(c));
    let parts: Vec<_> = command.split(['=', ':']).map(str::trim).collect();
    let [name, module, function] = parts[..] else { return Err(bad_command(command)) };
    if !parts.into_iter().all(is_name) {
        return Err(bad_command(command));
    }
    let prefix = "/toolchain-root";
    let script = format!(
        "#!{prefix}/bin/python\nimport importlib\nimport sys\n\n\
         if __name__ == \"__main__\":\n    sys.exit(importlib.import_module(\"{module}\").{function}())\n"
    );
    let placeholder = Some(Placeholder { prefix: prefix.into(), binary: false });
    Ok((
        format!("bin/{name}"),
        Content::Made { bytes: script.into_bytes().into(), executable: true, placeholder },
    ))
}

fn bad_command(command: &str) -> Error {
    Error::new(format!("a package declares the malformed Python command {command:?}"))
}
