//! One attempt to read an address, whether of a server or of a file.

use std::io::{self, Read, Seek};

use fs_err as fs;
use reqwest::blocking::Request;
use reqwest::header::{AUTHORIZATION, CONTENT_RANGE, RANGE};
use reqwest::{Method, StatusCode};
use url::Url;

use super::{Failure, Network, UNREACHABLE_HINT, header, pause, with_retries, without_query};
use crate::base::error::{Error, Result};

const LONGEST_DOCUMENT: u64 = 16 << 20;
const LARGEST_UNSIZED: u64 = 16 << 30;

pub enum Answer {
    Found(Body),
    Missing(Error),
    /// The file ends before the position that was asked for.
    TooShort,
}

pub struct Body {
    pub bytes: Box<dyn Read>,
    /// Where in the file the bytes begin. A server may ignore the position.
    pub start: u64,
    /// Of the whole file.
    pub size: Option<u64>,
}

impl Network {
    /// A small file, or `None` if there is none at that address.
    pub fn document(&self, url: &Url) -> Result<Option<Vec<u8>>> {
        self.with_body(url, |body| {
            let mut document = Vec::new();
            body.bytes.take(LONGEST_DOCUMENT).read_to_end(&mut document).map(|_| document)
        })
    }

    /// It asks for the file itself, since signed addresses often refuse a HEAD request.
    pub fn size(&self, url: &Url) -> Result<Option<u64>> {
        self.with_body(url, |body| {
            body.size.map_or_else(|| io::copy(&mut body.bytes.take(LARGEST_UNSIZED), &mut io::sink()), Ok)
        })
    }

    fn with_body<T>(&self, url: &Url, read: impl Fn(Body) -> io::Result<T>) -> Result<Option<T>> {
        with_retries(UNREACHABLE_HINT, || match self.open(url, 0)? {
            Answer::Found(body) => read(body).map(Some).map_err(|error| Failure::passing(&error)),
            Answer::Missing(_) | Answer::TooShort => Ok(None),
        })
    }

    pub(super) fn open(&self, url: &Url, position: u64) -> Result<Answer, Failure> {
        if url.scheme() == "file" {
            return match open_file(url, position) {
                Err(error) if error.kind() == io::ErrorKind::NotFound => {
                    Ok(Answer::Missing(Error::new(format!("{} does not exist", url.path()))))
                }
                opened => Ok(Answer::Found(opened.map_err(Error::from)?)),
            };
        }
        if self.offline {
            let error = Error::new("it is not in the store, and --offline forbids downloading it");
            return Err(error.hint("run this command once without --offline").into());
        }
        let request = self.request(url, position);
        let is_signed = request.headers().contains_key(AUTHORIZATION) || *request.url() != without_query(url);
        let origin = request.url().origin();
        let response = self.client()?.execute(request).map_err(Failure::of_request)?;
        let resumed = header(&response, CONTENT_RANGE)
            .is_some_and(|range| range.starts_with(&format!("bytes {position}-")));
        let refusal = Error::new(format!("{} answered {}", without_query(url), response.status()));
        let start = match response.status() {
            StatusCode::OK => 0,
            StatusCode::PARTIAL_CONTENT if resumed => position,
            StatusCode::RANGE_NOT_SATISFIABLE => return Ok(Answer::TooShort),
            StatusCode::NOT_FOUND | StatusCode::GONE => return Ok(Answer::Missing(refusal)),
            status => {
                let hint = match response.url().origin() {
                    other if other != origin => {
                        format!("it redirects to {}, which refused, and gets no credentials", other.ascii_serialization())
                    }
                    _ if is_signed => "check the address, the credentials that were sent, and any proxy".into(),
                    _ => "no credentials were sent; check the address and any proxy, or store some in ~/.netrc or under [tokens]".into(),
                };
                return Err(Failure::of_status(status, pause(&response), refusal.hint(hint)));
            }
        };
        let size = response.content_length().map(|length| length.saturating_add(start));
        Ok(Answer::Found(Body { bytes: Box::new(response), start, size }))
    }

    fn request(&self, url: &Url, position: u64) -> Request {
        let (mut signed, mut headers) = (url.clone(), Default::default());
        self.credentials.sign(&mut signed, &mut headers);
        if position > 0 {
            headers.insert(RANGE, format!("bytes={position}-").parse().expect("it is plain text"));
        }
        let mut request = Request::new(Method::GET, signed);
        *request.headers_mut() = headers;
        request
    }
}

fn open_file(url: &Url, position: u64) -> io::Result<Body> {
    let path = url.to_file_path().map_err(|()| io::ErrorKind::InvalidFilename)?;
    let metadata = fs::metadata(&path)?;
    if !metadata.is_file() {
        return Err(io::Error::other(format!("{} is not a file", path.display())));
    }
    let mut file = fs::File::open(path)?;
    file.seek(io::SeekFrom::Start(position))?;
    Ok(Body { bytes: Box::new(file), start: position, size: Some(metadata.len()) })
}
