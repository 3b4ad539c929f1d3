//! Modules may use only those of the groups above them in `lib.rs`.

use std::fs;
use std::path::{Path, PathBuf};

fn sources(path: PathBuf) -> Vec<PathBuf> {
    match fs::read_dir(&path) {
        Ok(entries) => entries.flat_map(|entry| sources(entry.unwrap().path())).collect(),
        Err(_) => Vec::from_iter(path.extension().is_some_and(|extension| extension == "rs").then_some(path)),
    }
}

#[test]
fn dependencies_point_one_way() {
    let src = Path::new(env!("CARGO_MANIFEST_DIR")).join("src");
    let lib = fs::read_to_string(src.join("lib.rs")).unwrap();
    let mut above: Vec<&str> = Vec::new();
    for group in lib.split("\n\n") {
        let modules: Vec<_> =
            group.lines().filter_map(|line| line.strip_suffix(';')?.split("mod ").nth(1)).collect();
        for module in &modules {
            let path =
                Some(src.join(module)).filter(|dir| dir.is_dir()).unwrap_or(src.join(format!("{module}.rs")));
            for file in sources(path) {
                for used in fs::read_to_string(&file).unwrap().split("crate::").skip(1) {
                    let used = used.trim_start_matches('{').split([':', ';', ',']).next().unwrap();
                    assert!(above.contains(&used) || used == *module, "{} uses {used}", file.display());
                }
            }
        }
        above.extend(modules);
    }
    assert!(above.len() > 10);
}
