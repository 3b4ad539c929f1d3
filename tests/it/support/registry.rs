//! Debian's docker-registry on loopback, and a gate in front of it that misbehaves on request.

use std::io::{self, BufRead, BufReader, Read, Write};
use std::net::{Shutdown, TcpListener, TcpStream};
use std::process::{Child, Command, Stdio};
use std::time::Duration;
use std::{fs, thread};

use base64::prelude::{BASE64_STANDARD, Engine};
use serde_json::json;
use tempfile::TempDir;

use super::Finish;

pub const USER: &str = "ci";
pub const PASSWORD: &str = "marker-secret";
pub const TOKEN: &str = "marker-token";
const HTPASSWD: &str = "ci:$2y$04$jwGcxiQ8.yEpIvFiMc81TeAZwEs486BRSOiX0apLGu1zJlucuTRBO";

pub struct Registry {
    pub host: String,
    server: Child,
    dir: TempDir,
}

#[derive(Clone, Copy)]
pub enum Gate {
    /// Drops each connection once the client has sent so many bytes.
    CutAfter(u64),
    /// Asks for a token, which it gives for the password.
    Tokens,
    /// The same, but only once a repository is named.
    LateTokens,
    /// Drops each connection once the registry has sent so many bytes.
    CutAnswersAfter(u64),
    /// To a request that begins so, it gives this status, these headers and this body.
    Answers(&'static str, &'static str),
}

impl Registry {
    pub fn start(with_password: bool) -> Self {
        let dir = tempfile::tempdir().unwrap();
        let host = TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap().to_string();
        let mut config = json!({"version": "0.1", "http": {"addr": host}, "storage": {"filesystem": {"rootdirectory": dir.path()}}});
        if with_password {
            config["auth"] = json!({"htpasswd": {"realm": "test", "path": dir.path().join("htpasswd")}});
        }
        fs::write(dir.path().join("htpasswd"), HTPASSWD).unwrap();
        fs::write(dir.path().join("config.yml"), config.to_string()).unwrap();
        let mut server = Command::new("docker-registry");
        server.args(["serve", "config.yml"]).current_dir(&dir).stderr(Stdio::null());
        let server = server.stdout(fs::File::create(dir.path().join("access")).unwrap()).spawn().unwrap();
        let listens =
            |_| TcpStream::connect(&host).inspect_err(|_| thread::sleep(Duration::from_millis(50))).is_ok();
        assert!((0..600).any(listens), "the registry did not start");
        Self { host, server, dir }
    }

    /// How many blobs it has been sent, by its own log.
    pub fn uploads(&self) -> usize {
        let log = fs::read_to_string(self.dir.path().join("access")).unwrap();
        log.lines().filter(|line| line.contains("PUT") && line.contains("/blobs/uploads/")).count()
    }

    pub fn manifest(&self, name: &str) -> serde_json::Value {
        let image = format!("docker://{}/{name}", self.host);
        Command::new("skopeo")
            .args(["inspect", "--raw", "--tls-verify=false", &image])
            .finish()
            .succeeds()
            .json()
    }

    /// Returns the gate's host.
    pub fn behind(&self, gate: Gate) -> String {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let (host, registry) = (listener.local_addr().unwrap().to_string(), self.host.clone());
        thread::spawn(move || {
            for client in listener.incoming().flatten() {
                let registry = TcpStream::connect(&registry).unwrap();
                thread::spawn(move || gate.relay(&client, &registry));
            }
        });
        host
    }
}

impl Drop for Registry {
    fn drop(&mut self) {
        let _ = self.server.kill().and_then(|()| self.server.wait());
    }
}

impl Gate {
    fn relay(self, mut client: &TcpStream, mut registry: &TcpStream) -> io::Result<()> {
        let (mut requests, mut head) = (BufReader::new(client), String::new());
        while !head.ends_with("\r\n\r\n") && requests.read_line(&mut head)? > 0 {}
        // Later requests on this connection would pass unseen.
        head.insert_str(head.len().saturating_sub(2), "Connection: close\r\n");
        let mut body = || {
            let length = head.lines().find_map(|line| line.strip_prefix("content-length: ")?.parse().ok());
            io::read_to_string(requests.by_ref().take(length.unwrap_or(0))).unwrap_or_default()
        };
        let (mut asked, mut answered) = (u64::MAX, u64::MAX);
        match self {
            Self::CutAfter(bytes) => asked = bytes,
            Self::CutAnswersAfter(bytes) => answered = bytes,
            Self::Answers(start, answer) if head.starts_with(start) => {
                body();
                return write!(client, "HTTP/1.0 {answer}");
            }
            Self::Answers(..) => {}
            Self::LateTokens if head.starts_with("GET /v2/ ") => {}
            _ if head.contains(&format!("Bearer {TOKEN}")) => {}
            _ if (head.starts_with("GET /token?") && head.contains(&login(PASSWORD)))
                || (head.starts_with("POST /token ")
                    && body().contains(&format!("refresh_token={TOKEN}"))) =>
            {
                return write!(client, "HTTP/1.0 200 OK\r\n\r\n{}", json!({"access_token": TOKEN}));
            }
            Self::Tokens | Self::LateTokens => {
                let realm = format!("http://{}/token", client.local_addr()?);
                return write!(
                    client,
                    "HTTP/1.0 401 No\r\nWWW-Authenticate: Bearer realm=\"{realm}\",service=\"a,b\"\r\n\r\n"
                );
            }
        }
        thread::scope(|scope| {
            scope.spawn(move || {
                (io::copy(&mut registry.take(answered), &mut client), client.shutdown(Shutdown::Both))
            });
            let _ = io::copy(&mut head.as_bytes().chain(requests).take(asked), &mut registry);
            registry.shutdown(Shutdown::Both).and(client.shutdown(Shutdown::Both))
        })
    }
}

/// As Docker's configuration and HTTP write it.
pub fn login(password: &str) -> String {
    BASE64_STANDARD.encode(format!("{USER}:{password}"))
}
