//! How a CI job builds and tests a project, judged by its build file.

use std::path::Path;

use crate::base::error::{Error, Result};
use crate::base::report;
use crate::spec::manifest::Request;

pub struct Steps {
    pub build: Vec<String>,
    pub test: Vec<String>,
}

impl Steps {
    pub fn of(dir: &Path, request: &Request) -> Result<Self> {
        let has = |package: &str| request.packages.contains_key(package);
        let require = |packages: &[&str]| match packages.iter().all(|package| has(package)) {
            true => Ok(()),
            false => Err(Error::bad_request(format!(
                "the job needs {}, which the manifest must pin",
                packages.join(" and ")
            ))
            .hint(format!("run `cuclang add {}`", packages.join(" ")))),
        };
        let makefile = ["GNUmakefile", "makefile", "Makefile"]
            .iter()
            .find_map(|name| std::fs::read(dir.join(name)).ok());
        let (build, test) = if dir.join("CMakeLists.txt").exists() {
            require(&["cmake"])?;
            let generator = if has("ninja") { " -G Ninja" } else { "" };
            let configure = format!("cmake -B build{generator} -DCMAKE_BUILD_TYPE=Release");
            let build = vec![configure, "cmake --build build --parallel \"$(nproc)\"".into()];
            (build, Some("ctest --test-dir build --output-on-failure".into()))
        } else if dir.join("meson.build").exists() {
            require(&["meson", "ninja"])?;
            let build = ["meson setup build --buildtype release", "meson compile -C build"].map(String::from);
            (build.into(), Some("meson test -C build --no-rebuild --print-errorlogs".into()))
        } else if let Some(makefile) = makefile {
            let makefile = String::from_utf8_lossy(&makefile);
            let rules = makefile
                .lines()
                .filter(|line| !line.starts_with(['\t', '#']))
                .filter_map(|line| line.split_once(':'));
            let rules = rules.filter(|(names, rest)| {
                !names.contains('=') && !rest.trim_start_matches(':').starts_with('=')
            });
            let targets: Vec<_> = rules.flat_map(|(names, _)| names.split_whitespace()).collect();
            let target = ["check", "test"].into_iter().find(|name| targets.contains(name));
            (vec!["make -j \"$(nproc)\"".into()], target.map(|name| format!("make {name}")))
        } else {
            (Vec::new(), None)
        };
        Ok(Self { build: lines(build, "build"), test: lines(Vec::from_iter(test), "tests") })
    }
}

fn lines(commands: Vec<String>, what: &str) -> Vec<String> {
    match commands.is_empty() {
        true => {
            report::warn(format_args!(
                "found no command for the project's {what}; a comment shows where to put one"
            ));
            vec![format!("# Put your {what} here, after `cuclang run --`."), "cuclang smoke --all".into()]
        }
        false => commands.iter().map(|command| format!("cuclang run -- {command}")).collect(),
    }
}
