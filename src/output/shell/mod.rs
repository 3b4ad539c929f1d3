//! Starts the user's shell so that it enters a toolchain after its own start-up files, which may
//! well set `PATH` or `CC`.

use std::env;
use std::path::{Path, PathBuf};
use std::process::Command;

use fs_err as fs;

use crate::base::digest::Digest;
use crate::base::error::Result;
use crate::store::{Shelf, Store};

const BASH: (&str, &str) = ("bashrc", include_str!("start.bash"));
const ZSH: (&str, &str) = (".zshenv", include_str!("start.zsh"));

pub fn command(store: &Store, manifest: &Path, toolchain: &str) -> Result<Command> {
    let program =
        PathBuf::from(env::var_os("SHELL").filter(|shell| !shell.is_empty()).unwrap_or("bash".into()));
    let start_up_files = || {
        let write = |dir: &Path| {
            Ok([BASH, ZSH].iter().try_for_each(|(name, text)| fs::write(dir.join(name), text))?)
        };
        store.ensure(Shelf::Shells, &Digest::of(&[BASH, ZSH]).short(), "start-up files", write)
    };
    let mut shell = Command::new(&program);
    match program.file_name().and_then(|name| name.to_str()) {
        Some("bash") => shell.arg("--rcfile").arg(start_up_files()?.join(BASH.0)),
        Some("zsh") => shell
            .envs(env::var_os("ZDOTDIR").map(|own| ("_CUCLANG_ZDOTDIR", own)))
            .env("ZDOTDIR", start_up_files()?),
        Some("fish") => shell.args(["--init-command", include_str!("start.fish")]),
        _ => return Ok(shell),
    };
    shell
        .env("_CUCLANG", env::current_exe()?)
        .env("_CUCLANG_MANIFEST", manifest)
        .env("_CUCLANG_TOOLCHAIN", toolchain);
    Ok(shell)
}
