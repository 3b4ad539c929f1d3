//! The manifest's schema.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use itertools::iproduct;
use rattler_conda_types::{MatchSpec, PackageName, ParseStrictness};

use super::axis::{Axis, cuda_version};
use super::document::{Document, Node};
use super::{Dialect, ImageSettings, Manifest, Origin, Request, SandboxSettings, Sysroot};
use crate::base::error::{Error, Result};
use crate::base::platform::Platform;
use crate::base::version::Version;
use crate::net::source::Source;
use crate::oci::descriptor::reference;
use crate::spec::arch::Arch;
use crate::spec::catalog;
use crate::store::folder;

/// As many as a GitHub workflow may have.
const MOST_TOOLCHAINS: usize = 256;

pub fn manifest(path: &Path, text: &str) -> Result<Manifest> {
    let document = Document { path, text };
    let root = document.parse()?;
    let [llvm, cuda, host, conda, packages, env, matrix, image, sandbox] = document
        .node(&root)
        .fields(["llvm", "cuda", "host", "conda", "packages", "env", "matrix", "image", "sandbox"])?;
    let [llvm_version, tools, llvm_origin @ ..] =
        llvm.fields(["version", "tools", "source", "path", "url", "sha256"])?;
    let [cuda_release, archs, libraries, cudnn, dialect, nvcc, cuda_origin @ ..] = cuda.fields([
        "version",
        "archs",
        "libraries",
        "cudnn",
        "dialect",
        "nvcc",
        "source",
        "path",
        "url",
        "sha256",
    ])?;
    let [glibc, libstdcxx, platforms, sysroot] =
        host.fields(["glibc", "libstdcxx", "platforms", "sysroot"])?;
    let [channels] = conda.fields(["channels"])?;
    let [llvm_axis, cuda_axis] = matrix.fields(["llvm", "cuda"])?;

    let (defaults, absolute) = (Request::default(), std::path::absolute(path)?);
    let shared = Request {
        llvm_origin: Origin::read(&absolute, llvm_origin)?,
        cuda_origin: Origin::read(&absolute, cuda_origin)?,
        cudnn: cudnn.scalar(str::parse)?,
        archs: or_default(archs, archs.list(Arch::parse_list)?.into_iter().flatten(), defaults.archs)?,
        dialect: dialect.scalar(dialect_named)?.unwrap_or(defaults.dialect),
        nvcc: nvcc.flag()?,
        tools: tools.list(catalog::tool)?.into_iter().collect(),
        libraries: libraries.list(catalog::library)?.into_iter().collect(),
        glibc: glibc.scalar(str::parse)?.unwrap_or(defaults.glibc),
        libstdcxx: libstdcxx.scalar(str::parse)?,
        sysroot: sysroot.scalar(sysroot_named)?.unwrap_or_default(),
        env: pairs(env, own_variable)?,
        channels: channels.list(channel)?.into_iter().filter(|it| *it != Source::CondaForge).collect(),
        packages: package_constraints(packages)?,
        ..defaults
    };
    let refuse = |node: Node, reason: &str| Err(node.locate(Error::bad_request(reason)));
    match (&shared.cuda_origin, &shared.cudnn) {
        (Origin::Upstream { sha256: Some(_) }, _) => {
            return refuse(cuda_origin[3], "NVIDIA's index gives each archive's `sha256`; remove this one");
        }
        (Origin::Upstream { .. }, _) | (_, None) => {}
        _ => return refuse(cudnn, "`cudnn` names a release of NVIDIA's, so it needs source = \"upstream\""),
    }
    let llvm = Axis { name: "LLVM", table: llvm, origin: &shared.llvm_origin }.read(
        [llvm_version, llvm_axis],
        &str::parse,
        folder::version::llvm,
    )?;
    let cuda = Axis { name: "CUDA", table: cuda, origin: &shared.cuda_origin }.read(
        [cuda_release, cuda_axis],
        &|text| cuda_version(text, &shared.cuda_origin),
        folder::version::cuda,
    )?;
    if llvm.all.len() * cuda.all.len() > MOST_TOOLCHAINS {
        return refuse(matrix, &format!("a matrix may have at most {MOST_TOOLCHAINS} entries"));
    }
    let wanted = or_default(platforms, platforms.list(str::parse)?, [Platform::Linux64].into())?;
    if wanted.len() > 1 && (shared.llvm_origin.is_one_build() || shared.cuda_origin.is_one_build()) {
        return refuse(
            platforms,
            "a `path` or `sha256` serves one platform; give each a manifest of its own",
        );
    }
    let request = |(llvm, cuda): (&Version, &Version)| Request {
        llvm: llvm.clone(),
        cuda: cuda.clone(),
        ..shared.clone()
    };
    Ok(Manifest {
        requests: iproduct!(&llvm.all, &cuda.all).map(request).collect(),
        default: llvm.default().zip(cuda.default()).map(|pair| request(pair).name()),
        platforms: wanted,
        image: image_settings(image, &shared)?,
        sandbox: sandbox_settings(sandbox)?,
    })
}

fn dialect_named(name: &str) -> Result<Dialect> {
    match &*name.to_lowercase() {
        "nvcc" => Ok(Dialect::Nvcc),
        "clang" => Ok(Dialect::Clang),
        _ => Err(Error::bad_request(format!("unknown dialect `{name}`")).hint("write \"nvcc\" or \"clang\"")),
    }
}

fn sysroot_named(name: &str) -> Result<Sysroot> {
    match &*name.to_lowercase() {
        "locked" => Ok(Sysroot::Locked),
        "system" => Ok(Sysroot::System),
        _ => {
            Err(Error::bad_request(format!("unknown sysroot `{name}`"))
                .hint("write \"locked\" or \"system\""))
        }
    }
}

/// Its name is written into shell code.
fn own_variable(name: &str) -> Result<String> {
    let is_plain = name.chars().all(|c| c.is_ascii_alphanumeric() || c == '_');
    if !is_plain || !name.starts_with(|c: char| !c.is_ascii_digit()) {
        return Err(Error::bad_request(format!("{name:?} is not the name of a variable"))
            .hint("use letters, digits and _"));
    }
    if name == "PATH" || name.starts_with("CUCLANG_") {
        return Err(Error::bad_request(format!("{name} is cuclang's to set"))
            .hint("set it in your shell, before `cuclang run`"));
    }
    Ok(name.to_owned())
}

fn pairs(table: Node, check: fn(&str) -> Result<String>) -> Result<BTreeMap<String, String>> {
    let pair =
        |(name, node): (&str, Node)| Ok((check(name).map_err(|error| node.locate(error))?, node.text()?));
    table.entries()?.map(pair).collect()
}

fn channel(name: &str) -> Result<Source> {
    // An address in its place may hold a token.
    let source: Source = name.parse().map_err(Error::unquoted)?;
    if !source.is_conda() {
        return Err(Error::bad_request(format!("`{name}` is the name of another source")));
    }
    Ok(source)
}

fn image_settings(table: Node, request: &Request) -> Result<ImageSettings> {
    let [base, env, exclude, labels, user, workdir] =
        table.fields(["base", "env", "exclude", "labels", "user", "workdir"])?;
    let text = |text: &str| Ok(text.to_owned());
    let optional = |name: &str| match catalog::tool(name) {
        Ok(tool) if request.tools.contains(tool) && !tool.files.is_empty() => text(tool.name),
        _ if request.packages.contains_key(&name.to_lowercase()) => text(&name.to_lowercase()),
        _ => Err(Error::bad_request(format!("`{name}` cannot be kept out of images"))
            .hint("name an entry of llvm.tools, other than openmp, or of [packages]")),
    };
    let absolute = |path: &str| match path.starts_with('/') {
        true => text(path),
        false => Err(Error::bad_request("the working directory must be an absolute path")),
    };
    Ok(ImageSettings {
        base: base.scalar(|name| reference(name).and_then(|_| text(name)))?,
        env: pairs(env, variable_name)?,
        exclude: exclude.list(optional)?,
        labels: pairs(labels, text)?,
        user: user.scalar(text)?,
        workdir: workdir.scalar(absolute)?,
    })
}

fn sandbox_settings(table: Node) -> Result<SandboxSettings> {
    let [network, env] = table.fields(["network", "env"])?;
    Ok(SandboxSettings { network: network.flag()?, env: env.list(variable_name)? })
}

pub fn variable_name(name: &str) -> Result<String> {
    if name.is_empty() || name.contains(['=', '\0']) {
        return Err(Error::bad_request(format!("{name:?} is not the name of a variable"))
            .hint("leave out the = and the value"));
    }
    Ok(name.to_owned())
}

/// A list that may be left out, but not left empty.
fn or_default<T: Ord>(
    node: Node,
    items: impl IntoIterator<Item = T>,
    default: BTreeSet<T>,
) -> Result<BTreeSet<T>> {
    let items: BTreeSet<T> = items.into_iter().collect();
    match (items.is_empty(), node.is_present()) {
        (false, _) => Ok(items),
        (true, false) => Ok(default),
        (true, true) => Err(node.locate(
            Error::bad_request("this list is empty")
                .hint("add an entry, or remove the line to get the default"),
        )),
    }
}

fn package_constraints(table: Node) -> Result<BTreeMap<String, String>> {
    let mut packages = BTreeMap::new();
    for (name, node) in table.entries()? {
        let name = name.trim().to_lowercase();
        let constraint = node.scalar(|text| package_constraint(&name, text))?;
        packages.extend(constraint.map(|constraint| (name, constraint)));
    }
    Ok(packages)
}

fn package_constraint(name: &str, text: &str) -> Result<String> {
    // A bare "4" means any 4.x, as it does for LLVM; to conda it would mean exactly 4.0.
    let bare = text.starts_with(|c: char| c.is_ascii_digit())
        && text.chars().all(|c| c.is_ascii_alphanumeric() || c == '.');
    let constraint = if bare { format!("{text}.*") } else { text.to_owned() };
    let invalid = |cause: String| {
        Error::bad_request(format!("`{name} = \"{text}\"` is not a package and a version"))
            .because(cause)
            .hint("write it like `cmake = \"4\"`, `cmake = \">=3.28,<5\"` or `ninja = \"*\"`")
    };
    name.parse::<PackageName>().map_err(|error| invalid(error.to_string()))?;
    let spec = MatchSpec::from_str(&format!("{name} {constraint}"), ParseStrictness::Lenient)
        .map_err(|error| invalid(error.to_string()))?;
    if spec.url.is_some() || spec.channel.is_some() {
        return Err(invalid("channels are named under [conda]".into()));
    }
    Ok(constraint)
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use cuclang_cc::fuzz::{damaged, seeded};

    fn parse(text: &str) -> Result<Manifest> {
        manifest(Path::new("cuclang.toml"), text)
    }

    const CLEAN: &str = r#"
[llvm]
version = "22"
[cuda]
version = "12.10"
archs = ["sm_80", "sm_90"]
libraries = ["cublas"]
"#;

    const FULL: &str = r#"
llvm = { version = 22, url = "https://h.example/a.tar.xz", sha256 = "e3b0c44298fc1c149afbf4c8996fb92427ae41e4649b934ca495991b7852b855" }
cuda = { version = "12.9.1", source = "upstream", cudnn = "9.14.0", archs = "8.0;9.0a+PTX" }
host = { glibc = 2.28, libstdcxx = 14, platforms = ["linux-64"] }
conda.channels = ["team"]
packages = { cmake = ">=3.28,<5", ninja = "1 [build='h*']" }
matrix.cuda = [13.0]
image = { base = "debian:12-slim", env = { A = "b" }, workdir = "/src" }
sandbox = { network = true, env = "A" }
env.A = 1
"#;

    #[test]
    fn every_key_is_read_and_a_package_names_no_address() {
        assert_eq!(parse(FULL).unwrap().requests.len(), 2);
        for key in ["url", "channel"] {
            assert!(
                parse(&FULL.replace("build='h*'", &format!("{key}='https://h.example/a-1-0.conda'")))
                    .is_err()
            );
        }
    }

    #[test]
    fn the_schema_has_the_keys_that_are_read() {
        let schema = super::super::schema::schema();
        let keys = |schema: &serde_json::Value| {
            Some(schema["properties"].as_object()?.keys().cloned().collect::<Vec<_>>())
        };
        let tables =
            keys(&schema).unwrap().into_iter().map(|name| (format!("[{name}]"), &schema["properties"][name]));
        for (header, table) in tables.chain([(String::new(), &schema)]) {
            let Some(keys) = keys(table) else { continue };
            let versions = ["[llvm]\nversion = 22", "[cuda]\nversion = 12.9"].into_iter();
            let others: Vec<_> = versions.filter(|table| !table.starts_with(&header)).collect();
            let refusal = parse(&format!("{header}\nqqqq = 1\n{}", others.join("\n"))).unwrap_err();
            let read = refusal
                .advice()
                .unwrap()
                .strip_prefix("choose from: ")
                .map(|list| list.split(", ").map(String::from));
            assert_eq!(read.unwrap().collect::<BTreeSet<_>>(), keys.into_iter().collect(), "{header}");
        }
    }

    #[test]
    fn files_as_people_write_them_equal_the_clean_one() {
        let variants = [
            format!("\u{feff}{}", CLEAN.replace('\n', "\r\n")),
            CLEAN.replace("\"22\"", "22").replace("\"12.10\"", "12.10"),
            CLEAN.replace("\"22\"", "\" 22 \""),
            CLEAN.replace(r#"["sm_80", "sm_90"]"#, r#""8.0;9.0+PTX""#),
            CLEAN.replace(r#"["sm_80", "sm_90"]"#, r#"[9.0, "SM_80", 90]"#),
            CLEAN.replace(r#"["cublas"]"#, r#""cuBLAS""#),
        ];
        for text in variants {
            assert_eq!(parse(&text).unwrap(), parse(CLEAN).unwrap(), "{text}");
        }
    }

    #[test]
    fn a_matrix_has_a_default_only_when_versions_are_stated() {
        let matrix = "[matrix]\nllvm = [21, 22]\ncuda = [12.9, 13.0]\n";
        let bare = parse(matrix).unwrap();
        assert_eq!(bare.requests.len(), 4);
        assert!(bare.select(None).is_err());
        assert_eq!(bare.select(Some("llvm21-cuda13.0")).unwrap().llvm, 21.into());
        let stated = parse(&format!("llvm.version = 22\ncuda.version = 12.9\n{matrix}")).unwrap();
        assert_eq!(stated.select(None).unwrap().name(), "llvm22-cuda12.9");
    }

    proptest! {
        #![proptest_config(seeded())]

        #[test]
        fn a_starter_manifest_reads_back(
            llvm in 1..40u32,
            cuda in (1..20u32, 0..12u32),
            archs in prop::collection::btree_set((20..200u32).prop_map(Arch::forward), 1..5),
        ) {
            let request = Request { llvm: llvm.into(), cuda: cuda.into(), archs, ..Request::default() };
            prop_assert_eq!(parse(&request.starter_manifest()).unwrap().requests, [request]);
        }

        #[test]
        fn damage_is_a_manifest_error(text in prop_oneof![damaged(CLEAN), damaged(FULL)]) {
            if let Err(error) = parse(&text) {
                prop_assert_eq!(error.exit_status(), 2);
            }
        }
    }
}
