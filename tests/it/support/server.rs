//! A loopback HTTP server that misbehaves on request.

use std::collections::{BTreeMap, VecDeque};
use std::io::{self, BufRead, BufReader, Write};
use std::net::{TcpListener, TcpStream};
use std::path::Path;
use std::sync::{Arc, Mutex};
use std::thread;

/// The archive that faults apply to.
pub const VICTIM: &str = "/conda-forge/linux-64/clang-22-22.1.0-default_0.conda";

pub struct Server {
    pub url: String,
    state: Arc<Mutex<State>>,
}

#[derive(Default)]
struct State {
    files: BTreeMap<String, Vec<u8>>,
    faults: VecDeque<Fault>,
    victim: &'static str,
    missing: Option<u16>,
    /// How paths begin, and the address that takes the place of that.
    redirect: Option<(String, String)>,
    requests: Vec<Request>,
}

#[derive(Clone)]
pub struct Request {
    pub path: String,
    pub start: usize,
    pub authorization: Option<String>,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Fault {
    Status(u16),
    CutAfter(usize),
    /// Sends so many bytes, and then nothing until the client goes away.
    StallAfter(usize),
    IgnoreRange,
    FlipByte,
    /// Sends more than the file, and no length.
    Overlong,
    LoginPage,
}

impl Server {
    pub fn start(files: BTreeMap<String, Vec<u8>>) -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let url = format!("http://{}", listener.local_addr().unwrap());
        let state = Arc::new(Mutex::new(State { files, ..State::default() }));
        let shared = state.clone();
        thread::spawn(move || {
            for stream in listener.incoming().flatten() {
                let state = shared.clone();
                thread::spawn(move || answer(stream, &state));
            }
        });
        Self { url, state }
    }

    pub fn of_folder(dir: &Path) -> Self {
        let files =
            walkdir::WalkDir::new(dir).into_iter().flatten().filter(|entry| entry.file_type().is_file());
        let served = |path: &Path| {
            (format!("/{}", path.strip_prefix(dir).unwrap().display()), std::fs::read(path).unwrap())
        };
        Self::start(files.map(|entry| served(entry.path())).collect())
    }

    pub fn redirect(&self, from: &str, to: &str) {
        self.state.lock().unwrap().redirect = Some((from.into(), to.into()));
    }

    pub fn answer_missing_with(&self, status: u16) {
        self.state.lock().unwrap().missing = Some(status);
    }

    pub fn serve(&self, files: BTreeMap<String, Vec<u8>>) {
        self.state.lock().unwrap().files = files;
    }

    /// Applies one fault to each of the next requests for [`VICTIM`].
    pub fn inject(&self, faults: &[Fault]) {
        self.inject_into(VICTIM, faults);
    }

    pub fn inject_into(&self, victim: &'static str, faults: &[Fault]) {
        let mut state = self.state.lock().unwrap();
        (state.victim, state.faults) = (victim, faults.iter().copied().collect());
    }

    pub fn requests(&self) -> Vec<Request> {
        self.state.lock().unwrap().requests.clone()
    }

    /// The offset that each request for [`VICTIM`] asked to start at.
    pub fn starts(&self) -> Vec<usize> {
        self.requests().iter().filter(|request| request.path == VICTIM).map(|request| request.start).collect()
    }

    pub fn archives_requested(&self) -> Vec<String> {
        self.requests()
            .into_iter()
            .map(|request| request.path)
            .filter(|path| path.ends_with(".conda"))
            .collect()
    }
}

fn answer(mut stream: TcpStream, state: &Mutex<State>) -> io::Result<()> {
    let head: Vec<_> =
        BufReader::new(&stream).lines().map_while(Result::ok).take_while(|line| !line.is_empty()).collect();
    let header = |name: &str| {
        head.iter().find(|line| line.to_lowercase().starts_with(name)).map(|line| &line[name.len()..])
    };
    // A client that fails elsewhere may hang up before it has asked.
    let Some(path) = head.first().and_then(|line| line.split(' ').nth(1)).map(str::to_owned) else {
        return Ok(());
    };
    let asked = header("range: bytes=").map_or(0, |range| range.trim_end_matches('-').parse().unwrap());
    let (file, fault) = {
        let mut state = state.lock().unwrap();
        let authorization = header("authorization: ").map(str::to_owned);
        state.requests.push(Request { path: path.clone(), start: asked, authorization });
        if let Some((from, to)) = state.redirect.as_ref().filter(|(from, _)| path.starts_with(from)) {
            let location = path.replacen(from, to, 1);
            return write!(stream, "HTTP/1.1 302 X\r\nconnection: close\r\nlocation: {location}\r\n\r\n");
        }
        (
            state.files.get(&path).cloned(),
            if path.ends_with(state.victim) { state.faults.pop_front() } else { None },
        )
    };
    let start = if fault == Some(Fault::IgnoreRange) { 0 } else { asked };
    let (status, mut body) = match (file, fault) {
        (_, Some(Fault::Status(status))) => (status, Vec::new()),
        (_, Some(Fault::LoginPage)) => (200, b"<html>Please log in</html>".to_vec()),
        (None, _) => (state.lock().unwrap().missing.unwrap_or(404), Vec::new()),
        (Some(file), _) => (if start > 0 { 206 } else { 200 }, file[start..].to_vec()),
    };
    write!(stream, "HTTP/1.1 {status} X\r\nconnection: close\r\nretry-after: 0\r\n")?;
    if status == 206 {
        write!(stream, "content-range: bytes {start}-{}/{}\r\n", start + body.len() - 1, start + body.len())?;
    }
    if fault != Some(Fault::Overlong) {
        write!(stream, "content-length: {}\r\n", body.len())?;
    }
    match fault {
        Some(Fault::CutAfter(length) | Fault::StallAfter(length)) => body.truncate(length),
        Some(Fault::FlipByte) => body[1000] ^= 1,
        Some(Fault::Overlong) => body.push(0),
        _ => {}
    }
    stream.write_all(&[b"\r\n", &body[..]].concat())?;
    if let Some(Fault::StallAfter(_)) = fault {
        io::copy(&mut stream, &mut io::sink())?;
    }
    Ok(())
}
