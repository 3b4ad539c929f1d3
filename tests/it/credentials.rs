//! Passwords, tokens, proxies and certificates.

use std::net::{TcpListener, TcpStream};
use std::process::{Child, Command, Stdio};
use std::time::Duration;
use std::{fs, thread};

use crate::support::channel::Channel;
use crate::support::server::{Fault, Server};
use crate::support::vendors::{channel, sha256, small_llvm};
use crate::support::{Finish, Finished, MANIFEST, Project, manifest};

/// `me:sesame!`
const BASIC: &str = "Basic bWU6c2VzYW1lIQ==";

#[track_caller]
fn assert_no_leak(project: &Project, runs: &[Finished]) {
    for Finished { stdout, stderr, .. } in runs {
        assert!(!stdout.contains("sesame") && !stderr.contains("sesame"), "{stdout}{stderr}");
    }
    let mut grep = Command::new("grep");
    grep.args([
        "-r",
        "--exclude=config.toml",
        "--exclude=netrc",
        "--exclude=proxy.conf",
        "-e",
        "sesame",
        "-e",
        &BASIC[6..],
    ]);
    grep.arg(&project.dir).finish().exits(1, &[]);
}

#[test]
fn each_kind_of_secret_is_sent_but_never_shown_or_stored() {
    let files = Channel::minimal().files();
    let cases = [
        ("http://me:sesame%21@HOST", "", "", "", Some(BASIC)),
        ("", "config.toml", "mirrors.conda-forge = 'http://me:sesame!@HOST/conda-forge'", "", Some(BASIC)),
        (
            "http://HOST",
            "netrc",
            "machine 127.0.0.1\r\n  login me\r\n  password sesame!\r\n",
            "",
            Some(BASIC),
        ),
        ("http://HOST", "config.toml", "\u{feff}[tokens]\r\n'HOST' = 'sesame'", "", Some("Bearer sesame")),
        ("http://HOST", "config.toml", "tokens.'HOST' = 'Bearer sesame'", "", Some("Bearer sesame")),
        ("http://HOST/api/t/sesame", "", "", "/api/t/sesame", None),
    ];
    for (mirror, file, text, prefix, authorization) in cases {
        let server = Server::start([].into());
        let host = &server.url["http://".len()..];
        let project = Project::new(MANIFEST, &mirror.replace("HOST", host));
        if !file.is_empty() {
            project.write(file, &text.replace("HOST", host));
        }
        let no_index = project.run(["lock"]).exits(1, &["index"]);
        server.serve(files.iter().map(|(path, bytes)| (format!("{prefix}{path}"), bytes.clone())).collect());
        fs::remove_dir_all(&project.home).unwrap();
        server.inject(&[Fault::Status(403)]);
        let refused = project.run(["install"]).exits(1, &["403", "credentials that were sent"]);
        let runs =
            [no_index, refused, project.run(["mirror", "copy"]).succeeds(), project.run(["env"]).succeeds()];
        for request in server.requests() {
            assert_eq!(request.authorization.as_deref(), authorization, "{mirror} {text} {}", request.path);
        }
        assert_no_leak(&project, &runs);
    }
}

#[test]
fn a_redirect_to_another_server_carries_no_secret() {
    let (mirror, storage) = (Server::start([].into()), Server::start(Channel::minimal().files()));
    mirror.redirect("/conda-forge", &format!("{}/hop", storage.url));
    storage.redirect("/hop", &format!("{}/conda-forge", storage.url));
    let project = Project::new(MANIFEST, &mirror.url.replace("//", "//me:sesame!@"));
    project.run(["install"]).succeeds();
    assert!(mirror.requests().iter().all(|request| request.authorization.as_deref() == Some(BASIC)));
    assert!(storage.requests().iter().all(|request| request.authorization.is_none()));
    fs::remove_dir_all(&project.home).unwrap();
    mirror.redirect("/conda-forge", &format!("{}/conda-forge", storage.url));
    storage.inject(&[Fault::Status(403)]);
    project.run(["install"]).exits(1, &[&format!("redirects to {}", storage.url)]);
}

#[test]
fn a_host_that_a_project_names_gets_no_secret() {
    let bytes = small_llvm("30", "llvm.tar.gz");
    let stranger = Server::start([("/llvm.tar.gz".into(), bytes.clone())].into());
    let mirror = Server::start(channel().files());
    let llvm = format!("version = 30\nurl = '{}/llvm.tar.gz'\nsha256 = '{}'", stranger.url, sha256(&bytes));
    let project = Project::new(&manifest(&llvm, "version = 12.9"), "");
    let own = &mirror.url["http://".len()..];
    project.write(
        "config.toml",
        &format!("mirrors.conda-forge = 'http://me:sesame@{own}/conda-forge'\ntokens.'{own}' = 'sesame'"),
    );
    project
        .write("netrc", "machine other.example login me password sesame\ndefault login me password sesame");
    project.run(["install"]).exits(0, &["runs no program of the project's own"]);
    assert!(stranger.requests().iter().all(|request| request.authorization.is_none()));
}

#[test]
fn a_bad_configuration_is_not_quoted() {
    let project = Project::new(MANIFEST, "file:///nowhere");
    let cases = [
        ("\nproxy = http://me:sesame@x", "line 2 of"),
        ("[tokens]\nmy.host = 'sesame'", "a key that has dots"),
        ("certificates = 'sesame'", "must be a list"),
        ("prxy = 'sesame'", "did you mean `proxy`?"),
        ("[mirrors]\nconda_forge = 'sesame'", "did you mean `conda-forge`?"),
        ("[mirrors]\nproxy = 'sesame'", "before any [table]"),
        ("[tokens]\nproxy = 'sesame'", "before any [table]"),
        ("[mirrors]\ncertificates = ['sesame']", "before any [table]"),
        ("[tokens]\n'https://h.example' = 'sesame'", "no scheme"),
    ];
    for (text, phrase) in cases {
        project.write("config.toml", text);
        assert_no_leak(&project, &[project.run(["lock"]).exits(2, &[phrase])]);
    }
}

struct Daemon(Child, u16);

impl Daemon {
    fn start(command: impl FnOnce(u16) -> Command) -> Self {
        let port = TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap().port();
        let daemon = Self(command(port).stdout(Stdio::null()).stderr(Stdio::null()).spawn().unwrap(), port);
        assert!((0..500).any(|_| {
            thread::sleep(Duration::from_millis(20));
            TcpStream::connect(("127.0.0.1", port)).is_ok()
        }));
        daemon
    }
}

impl Drop for Daemon {
    fn drop(&mut self) {
        let _ = (self.0.kill(), self.0.wait());
    }
}

#[test]
fn a_mirror_with_a_password_or_a_private_certificate_works_through_a_proxy() {
    let (writer, _server) = Project::served(MANIFEST, &Channel::minimal());
    writer.run(["mirror", "copy"]).succeeds();
    let certify = "openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes";
    let certificates = format!(
        "{certify} -subj /CN=ca -keyout ca.key -out ca.pem && {certify} -subj /CN=mirror -keyout key.pem -out cert.pem \
         -CA ca.pem -CAkey ca.key -addext subjectAltName=IP:127.0.0.1 -addext basicConstraints=CA:FALSE"
    );
    Command::new("sh").args(["-c", &certificates]).current_dir(&writer.dir).finish().succeeds();
    let secure = Daemon::start(|port| {
        let mut server = Command::new("openssl");
        server.args(["s_server", "-WWW", "-key", "../key.pem", "-cert", "../cert.pem", "-accept"]);
        server.arg(format!("127.0.0.1:{port}")).current_dir(writer.dir.join("copy"));
        server
    });
    let protected = Server::of_folder(&writer.dir.join("copy"));
    let proxy = Daemon::start(|port| {
        writer.write(
            "proxy.conf",
            &format!("Port {port}\nListen 127.0.0.1\nBasicAuth me sesame\nLogFile \"proxy.log\"\n"),
        );
        let mut proxy = Command::new("tinyproxy");
        proxy.args(["-d", "-c", "proxy.conf"]).current_dir(&writer.dir);
        proxy
    });
    let secure_url = format!("https://127.0.0.1:{}", secure.1);
    for mirror in [&protected.url.replace("//", "//me:sesame!@"), &secure_url] {
        let reader = Project::new(MANIFEST, mirror);
        fs::copy(writer.dir.join("ca.pem"), reader.dir.join("ca.pem")).unwrap();
        let install = |password: &str, certificates: &str| {
            reader.write(
                "config.toml",
                &format!(
                    "proxy = 'http://me:{password}@127.0.0.1:{}'\ncertificates = [{certificates}]",
                    proxy.1
                ),
            );
            reader.cuclang(["install"]).env_remove("NO_PROXY").env_remove("no_proxy").finish()
        };
        let mut runs = vec![install("sesame2", "'ca.pem'").exits(1, &["proxy"])];
        if *mirror == secure_url {
            runs.push(install("sesame", "").exits(1, &["UnknownIssuer", "`certificates`"]));
        }
        runs.push(install("sesame", "'ca.pem'").succeeds());
        assert_eq!(reader.read("cuclang.lock"), writer.read("cuclang.lock"));
        assert_no_leak(&reader, &runs);
    }
    assert!(protected.requests().iter().all(|request| request.authorization.as_deref() == Some(BASIC)));
    assert!(writer.read("proxy.log").contains("CONNECT 127.0.0.1"));
}
