//! One HTTP request for a pack, whose host the caller has cleared.

use anyhow::Result;
use ureq::http::Method;
use url::Url;

use crate::http::Client;

/// An answer's status, headers and body.
pub type Answer = (u16, Vec<(String, String)>, Vec<u8>);

/// Follows no redirect, and fails on a body of more than `limit` bytes.
pub fn exchange(
    method: &str,
    url: &Url,
    headers: &[(&str, &str)],
    body: Option<&[u8]>,
    limit: u64,
) -> Result<Answer> {
    let response = Client::patient().send_once(&method.parse::<Method>()?, url, headers, body)?;
    let headers = response.headers().iter().map(|(name, value)| {
        let value = String::from_utf8_lossy(value.as_bytes());
        let target =
            (name == "location" && response.status().is_redirection()).then(|| url.join(&value).ok());
        (name.to_string(), target.flatten().map_or_else(|| value.to_string(), Into::into))
    });
    let (status, headers) = (response.status().as_u16(), headers.collect());
    Ok((status, headers, response.into_body().into_with_config().limit(limit).read_to_vec()?))
}
