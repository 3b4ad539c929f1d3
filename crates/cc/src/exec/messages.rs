//! What tools print on standard error.

use std::collections::BTreeSet;
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::sync::Mutex;

use memchr::memmem;

use crate::toolchain::Settings;

pub struct Messages<'a> {
    settings: &'a Settings,
    /// Every pass over a file tends to say the same, which is shown once.
    shown: Mutex<BTreeSet<Vec<u8>>>,
}

impl<'a> Messages<'a> {
    pub fn new(settings: &'a Settings) -> Self {
        Self { settings, shown: Mutex::default() }
    }

    pub fn show(&self, text: &[u8]) {
        let is_tally = |line: &[u8]| memmem::find(line, b" generated when compiling for ").is_some();
        let lines = text.split_inclusive(|byte| *byte == b'\n').filter(|line| !is_tally(line));
        let mut text = lines.collect::<Vec<_>>().concat();
        text.extend(self.missing_part(&text).unwrap_or_default().bytes());
        if self.shown.lock().expect("no holder panics").insert(text.clone()) {
            say(&text);
        }
    }

    /// Says which line of the manifest adds the header or the library of an optional component.
    fn missing_part(&self, text: &[u8]) -> Option<String> {
        // A link that is left to clang++ has said so already.
        let text =
            Some(String::from_utf8_lossy(text)).filter(|text| !text.contains("cuclang: note: to get"))?;
        let header = || Some(text.split_once("' file not found")?.0.rsplit_once('\'')?.1);
        let library =
            || ["cannot find -l", "unable to find library -l"].iter().find_map(|it| text.split_once(it));
        let (missing, name) = match header()
            .or(library().and_then(|(_, rest)| rest.split([':', '\n']).next()))
        {
            Some(name) => (name, name),
            None => text.contains("/libclang_rt.").then_some(("clang's runtime libraries", "sanitizer/"))?,
        };
        self.settings.note_on_absent(name, missing).or_else(|| {
            let file = on_host(name, header().is_some()).filter(|_| !self.settings.uses_system)?;
            Some(format!(
                "cuclang: note: this machine has {}, but the toolchain sees none of its headers and libraries. \
                 Add the package with `cuclang add NAME`, or set `sysroot = \"system\"` under [host] in the manifest.\n",
                file.display()
            ))
        })
    }
}

fn on_host(name: &str, is_header: bool) -> Option<PathBuf> {
    let multiarch = format!("{}-linux-gnu", std::env::consts::ARCH);
    let (folders, files) = match is_header {
        true => {
            (["include".into(), format!("include/{multiarch}"), "local/include".into()], vec![name.into()])
        }
        false => (
            ["lib64".into(), format!("lib/{multiarch}"), "local/lib".to_owned()],
            vec![format!("lib{name}.so"), format!("lib{name}.a")],
        ),
    };
    let paths = folders
        .iter()
        .flat_map(|folder| files.iter().map(move |file| Path::new("/usr").join(folder).join(file)));
    paths.into_iter().find(|path| path.is_file())
}

/// A closed standard error must not stop a build.
pub fn say(text: &[u8]) {
    let _ = io::stderr().write_all(text);
}
