//! Images and bundles of generated packages, with a real registry.

use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::process::Command;

use serde_json::{Value, json};

use crate::support::channel::{Channel, Package};
use crate::support::registry::{Gate, PASSWORD, Registry, TOKEN, USER, login};
use crate::support::{Finish, Finished, MANIFEST, Project};

fn push(project: &Project, host: &str) -> Finished {
    let mut command = project.cuclang(["image", "--push", &format!("{host}/ci:cuda")]);
    let path = format!("{}:{}", project.dir.display(), std::env::var("PATH").unwrap());
    let pushed = command.env("DOCKER_CONFIG", &project.dir).env("PATH", path).finish();
    let secrets = [PASSWORD, TOKEN, &login(PASSWORD)];
    assert!(!secrets.iter().any(|secret| pushed.stdout.contains(secret) || pushed.stderr.contains(secret)));
    pushed
}

fn inspect(project: &Project, arguments: &str) -> Value {
    Command::new("skopeo")
        .arg("inspect")
        .args(arguments.split(' '))
        .current_dir(&project.dir)
        .finish()
        .succeeds()
        .json()
}

#[test]
fn a_push_that_is_cut_off_sets_no_tag_and_a_rerun_succeeds() {
    let ((project, _server), registry) =
        (Project::served(MANIFEST, &Channel::minimal()), Registry::start(false));
    push(&project, &registry.behind(Gate::CutAfter(100_000))).exits(1, &["could not push", "gave up"]);
    let name = format!("docker://{}/ci:cuda", registry.host);
    assert_ne!(
        Command::new("skopeo").args(["inspect", "--tls-verify=false", &name]).finish().status,
        Some(0)
    );
    let pushed = push(&project, &registry.host).exits(0, &["NVIDIA"]).stdout;
    assert!(
        pushed.contains(inspect(&project, &format!("--tls-verify=false {name}"))["Digest"].as_str().unwrap())
    );
}

#[test]
fn passwords_and_tokens_come_from_dockers_configuration() {
    let (locked, open) = (Registry::start(true), Registry::start(false));
    for host in [locked.host.clone(), open.behind(Gate::Tokens)] {
        let (project, _server) = Project::served(MANIFEST, &Channel::minimal());
        push(&project, &host).exits(1, &["refused the credentials", "docker login"]);
        project.write("config.json", &json!({"auths": {&host: {"auth": login("wrong")}}}).to_string());
        push(&project, &host).exits(1, &["refused the credentials"]);
        project.write("config.json", &json!({"auths": {&host: {"auth": login(PASSWORD)}}}).to_string());
        push(&project, &host).succeeds();

        let answer = json!({"Username": USER, "Secret": PASSWORD});
        project.write("config.json", r#"{"credsStore": "test"}"#);
        for status in [1, 0] {
            project.write(
                "docker-credential-test",
                &format!("#!/bin/sh\ncat > /dev/null\necho '{answer}'\nexit {status}"),
            );
            fs::set_permissions(project.dir.join("docker-credential-test"), PermissionsExt::from_mode(0o755))
                .unwrap();
            push(&project, &host).exits(status, &[]);
        }
        push(&project, &format!("{USER}:{PASSWORD}@{host}")).exits(2, &["not the name of an image"]);
    }
}

#[test]
fn a_base_stays_pinned_and_settings_reach_the_image() {
    let ((project, _server), registry) =
        (Project::served(MANIFEST, &Channel::minimal()), Registry::start(false));
    let digest =
        push(&project, &registry.host).succeeds().stdout.split_once('@').unwrap().1.trim().to_owned();
    let settings =
        "user = 1000\nworkdir = \"/a b\"\nenv = { A = \" $(b) \", N = 1.10 }\nlabels = { \"x.y\" = \"z\" }";
    project.write(
        "cuclang.toml",
        &format!("{MANIFEST}[image]\nbase = \"{}/ci:cuda\"\n{settings}", registry.host),
    );
    project.run(["lock", "--check"]).exits(1, &["another base"]);
    push(&project, &registry.host).succeeds();
    drop(registry);

    let mut offline =
        project.cuclang(["image", "--offline", "--output=out", "--compression=zstd", "--sbom=sbom.json"]);
    offline.env("SOURCE_DATE_EPOCH", "86400").finish().succeeds();
    assert!(
        project.read("cuclang.lock").contains(&digest) && project.read("sbom.json").contains(&digest[7..])
    );
    let image = inspect(&project, "--config oci:out");
    assert_eq!(image["created"], "1970-01-02T00:00:00Z");
    assert_eq!(
        image["history"].as_array().unwrap().len(),
        image["rootfs"]["diff_ids"].as_array().unwrap().len()
    );
    let config = &image["config"];
    assert_eq!([&config["User"], &config["WorkingDir"], &config["Labels"]["x.y"]], ["1000", "/a b", "z"]);
    assert!(
        ["A= $(b) ", "N=1.10"].iter().all(|pair| config["Env"].as_array().unwrap().contains(&json!(pair)))
    );
}

#[test]
fn an_output_folder_is_never_taken_over() {
    let (project, _server) = Project::served(MANIFEST, &Channel::minimal());
    project.run(["image", "--output", "."]).exits(2, &["neither empty nor an OCI layout"]);
    for tag in ["localhost/a:one", "localhost/a:two", "localhost/a:one"] {
        project.run(["image", "--output", "out", "--tag", tag]).succeeds();
    }
    let index: Value = serde_json::from_str(&project.read("out/index.json")).unwrap();
    assert_eq!(index["manifests"].as_array().unwrap().len(), 2);
}

#[test]
fn a_bundle_installs_with_no_channel_unless_it_is_damaged_or_for_another_lock() {
    let tool = Package::new("tool", "1").file_with_placeholder("bin/tool", "/built/here/lib", "/built/here");
    let manifest = format!("{MANIFEST}[packages]\ntool = \"*\"\n");
    let ((maker, _server), registry) =
        (Project::served(&manifest, &Channel::minimal().with(tool)), Registry::start(false));
    let name = format!("{}/bundle:1", registry.host);
    let pinned = maker.run(["bundle", "--output", "b.tar", "--push", &name]).succeeds().stdout;
    let whole = fs::read(maker.dir.join("b.tar")).unwrap();

    for source in ["b.tar", pinned.trim()] {
        let user = Project::new(&manifest, "file:///nowhere");
        user.write("cuclang.lock", &maker.read("cuclang.lock"));
        let mut flipped = whole.clone();
        flipped[whole.len() / 2] ^= 1;
        for damaged in [&flipped[..], &whole[..whole.len() / 2], b"<html>"] {
            fs::write(user.dir.join("b.tar"), damaged).unwrap();
            user.run(["install", "--from", "b.tar"]).exits(1, &["could not install from the bundle"]);
            user.assert_nothing_installed();
        }
        user.run(["install", "--from", &name]).exits(2, &["by digest"]);
        fs::write(user.dir.join("b.tar"), &whole).unwrap();
        user.run(["install", "--from", &format!("b.tar@sha256:{:064}", 0)]).exits(1, &["not the one given"]);
        user.run(["install", "--locked", "--from", source]).succeeds();
        let root = user.prefix();
        assert_eq!(fs::read_to_string(root.join("bin/tool")).unwrap(), format!("{}/lib", root.display()));
    }
    maker.write("cuclang.toml", &manifest.replace("[cuda]", "tools = \"clangd\"\n[cuda]"));
    maker.run(["install", "--from", "b.tar"]).exits(1, &["does not match the lock", "clang-tools"]);
}

#[test]
fn another_platform_joins_an_index_or_names_the_target_to_install() {
    let manifest = format!("{MANIFEST}[host]\nplatforms = [\"linux-64\", \"linux-aarch64\"]\n");
    let (project, _server) = Project::served(&manifest, &Channel::minimal());
    let registry = Registry::start(false);
    let name = format!("{}/bundle:1", registry.host);
    let pinned = project.run(["bundle", "--push", &name]).succeeds().stdout;
    project.run(["install", "--from", pinned.trim()]).succeeds();
    let architectures = |name: &str| -> Value {
        let index = inspect(&project, &format!("--raw --tls-verify=false docker://{name}"));
        index["manifests"]
            .as_array()
            .unwrap()
            .iter()
            .map(|own| own["platform"]["architecture"].clone())
            .collect()
    };
    assert_eq!(architectures(&name), json!(["amd64", "arm64"]));

    let pushed = push(&project, &registry.host);
    if fs::metadata(concat!(env!("OUT_DIR"), "/foreign-driver")).unwrap().len() == 0 {
        pushed.exits(1, &["rustup target add"]);
    } else {
        assert_eq!(architectures(&format!("{}/ci:cuda", registry.host)), json!(["amd64", "arm64"]));
    }
}
