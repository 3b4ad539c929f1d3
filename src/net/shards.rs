//! Lets a channel do without a sharded or compressed index. rattler falls back on a 404, but
//! S3 denies a key that is absent.

use http::{Extensions, StatusCode};
use reqwest::{Request, Response};
use reqwest_middleware::{Middleware, Next, Result};

const FORMS: [&str; 3] = ["/repodata_shards.msgpack.zst", "/repodata.json.zst", "/repodata.json.bz2"];

pub struct Optional;

#[async_trait::async_trait]
impl Middleware for Optional {
    async fn handle(
        &self,
        request: Request,
        extensions: &mut Extensions,
        next: Next<'_>,
    ) -> Result<Response> {
        let is_optional = FORMS.iter().any(|form| request.url().path().ends_with(form));
        let response = next.run(request, extensions).await?;
        if !is_optional || response.status() != StatusCode::FORBIDDEN {
            return Ok(response);
        }
        let mut absent = http::Response::new("");
        *absent.status_mut() = StatusCode::NOT_FOUND;
        Ok(absent.into())
    }
}
