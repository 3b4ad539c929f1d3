//! What hosted registries do and docker-registry does not, played by a gate in front of it.

use std::time::{Duration, Instant};

use serde_json::json;

use crate::support::channel::Channel;
use crate::support::registry::{Gate, PASSWORD, Registry, TOKEN, login};
use crate::support::{Finish, MANIFEST, Project};

fn served() -> (Project, Registry, impl Sized) {
    let (project, server) = Project::served(MANIFEST, &Channel::minimal());
    (project, Registry::start(false), server)
}

#[test]
fn a_bundle_has_only_media_types_that_gitlab_lists() {
    let (project, registry, _server) = served();
    project.run(["bundle", "--output=b.tar", "--push", &format!("{}/b:1", registry.host)]).succeeds();
    let manifest = registry.manifest("b:1");
    assert_eq!(manifest["config"]["mediaType"], "application/vnd.unknown.config.v1+json");
    assert!(manifest["artifactType"].is_null());
    let is_listed =
        |layer: &serde_json::Value| layer["mediaType"] == "application/vnd.oci.image.layer.v1.tar+zstd";
    assert!(manifest["layers"].as_array().unwrap().iter().all(is_listed));
}

#[test]
fn a_refusal_is_told_with_its_detail() {
    let (project, registry, _server) = served();
    let answer = "400 No\r\n\r\n{\"errors\": [{\"code\": \"MANIFEST_INVALID\", \"message\": \"invalid\", \"detail\": \"unknown media type\"}]}";
    let host = registry.behind(Gate::Answers("PUT /v2/b/manifests", answer));
    project.run(["bundle", "--push", &format!("{host}/b:1")]).exits(1, &["invalid", "unknown media type"]);
}

#[test]
fn a_content_type_may_have_parameters() {
    let (project, registry, _server) = served();
    let answer = "200 OK\r\nContent-Type: application/vnd.oci.image.index.v1+json; charset=utf-8\r\n\r\n{}";
    let host = registry.behind(Gate::Answers("GET /v2/b/manifests", answer));
    project.write("cuclang.toml", &format!("{MANIFEST}[image]\nbase = '{host}/b:1'"));
    project.run(["lock"]).succeeds();
    assert!(project.read("cuclang.lock").contains("index.v1+json\""));
}

#[test]
fn a_rate_limit_is_named_and_its_date_is_read() {
    let (project, registry, _server) = served();
    let answer = "429 No\r\nRetry-After: Sun, 06 Nov 1994 08:49:37 GMT\r\n\r\n";
    let (host, started) = (registry.behind(Gate::Answers("POST /v2/b/blobs", answer)), Instant::now());
    project.run(["bundle", "--push", &format!("{host}/b:1")]).exits(1, &["429", "rate limit"]);
    // With no date to go by, the pauses come to 75 s.
    assert!(started.elapsed() < Duration::from_secs(70));
}

#[test]
fn a_pull_outlives_broken_connections() {
    let (project, registry, _server) = served();
    let pinned = project.run(["bundle", "--push", &format!("{}/b:1", registry.host)]).succeeds().stdout;
    let user = Project::new(MANIFEST, "file:///nowhere");
    user.write("cuclang.lock", &project.read("cuclang.lock"));
    let source = pinned.trim().replace(&registry.host, &registry.behind(Gate::CutAnswersAfter(50_000)));
    user.run(["install", "--from", &source]).exits(0, &["Retrying"]);
}

#[test]
fn podmans_login_for_the_longest_path_counts_and_may_be_an_identity_token() {
    let (project, registry, _server) = served();
    for gate in [Gate::Tokens, Gate::LateTokens] {
        let host = registry.behind(gate);
        let push = |repository: &str| {
            let mut push = project.cuclang(["bundle", "--push", &format!("{host}/{repository}:1")]);
            push.env("HOME", &project.dir).env_remove("XDG_CONFIG_HOME").finish()
        };
        let logins = json!({"auths": {
            &host: {"auth": login("wrong")},
            format!("{host}/team"): {"auth": login(PASSWORD)},
            format!("{host}/team/robot"): {"identitytoken": TOKEN},
        }});
        project.write(".config/containers/auth.json", &logins.to_string());
        push("team/a").succeeds();
        push("team/robot/a").succeeds();
        push("teams/a").exits(1, &["refused the credentials"]);
    }
}

#[test]
fn plain_http_is_for_the_named_hosts_alone() {
    let (project, registry, _server) = served();
    project.prefix();
    // The proxy is the only way to these hosts. It is a gate, which passes every request on to the registry.
    let answer = "401 No\r\nWWW-Authenticate: Bearer realm=\"http://tokens.test/token\"\r\n\r\n";
    let proxy = registry.behind(Gate::Answers("GET http://locked.test/", answer));
    project.write("config.toml", &format!("proxy = 'http://{proxy}'"));
    let push = |allowed: &str, host: &str| {
        let mut push =
            project.cuclang(["bundle", &format!("--plain-http={allowed}"), "--push", &format!("{host}/b:1")]);
        push.env_remove("NO_PROXY").env_remove("no_proxy").finish()
    };
    push("other.test,open.test", "open.test").succeeds();
    push("other.test", "open.test").exits(1, &["https://open.test"]);
    push("locked.test", "locked.test").exits(1, &["no token service that uses HTTPS"]);
}

#[test]
fn a_channel_may_deny_the_indexes_that_it_lacks() {
    let server = crate::support::server::Server::start(Channel::minimal().files());
    server.answer_missing_with(403);
    Project::new(MANIFEST, &server.url).run(["lock"]).succeeds();
}
