//! A script's `http`. The host decides which hosts it may reach.

use serde::Deserialize;
use serde_json::{Map, Value, json};
use tapgate_flows::paths;
use tapgate_host_api::host::folders;
use tapgate_host_api::host::web::{self, Request, Response};

const MOST_REDIRECTS: usize = 20;

#[derive(Deserialize)]
struct Wish {
    url: String,
    method: String,
    body: Option<String>,
    headers: Vec<(String, String)>,
    form: Option<Map<String, Value>>,
    /// The path of the script, at which a file's path starts.
    script: String,
}

pub fn send(wish: Value) -> Result<Value, String> {
    let Wish { url, method, body, headers, form, script } =
        serde_json::from_value(wish).map_err(|_| "`http` takes an address, as text.")?;
    let mut request = Request { method, url, headers, body: body.map(Into::into) };
    if let Some(form) = form {
        let boundary = format!("{:032x}", fake::rand::random::<u128>());
        request.body = Some(multipart(&form, &boundary, &script)?);
        request.headers.retain(|(name, _)| !name.eq_ignore_ascii_case("content-type"));
        request.headers.push(("Content-Type".into(), format!("multipart/form-data; boundary={boundary}")));
    }
    for _ in 0..MOST_REDIRECTS {
        let Response { status, headers, body } = web::send(&request).map_err(|error| error.message)?;
        let mut joined = Map::new();
        for (name, value) in headers {
            let earlier = joined.get(&name).and_then(Value::as_str).map(|earlier| format!("{earlier},"));
            joined.insert(name, (earlier.unwrap_or_default() + &value).into());
        }
        match joined.get("location").and_then(Value::as_str) {
            Some(location) if matches!(status, 300..=303 | 307 | 308) => {
                redirect(&mut request, location, status)
            }
            _ => {
                return Ok(
                    json!({"ok": (200..300).contains(&status), "status": status, "body": String::from_utf8_lossy(&body), "headers": joined}),
                );
            }
        }
    }
    Err(format!("The server redirects more than {MOST_REDIRECTS} times."))
}

/// A credential stays with its own server.
fn redirect(request: &mut Request, location: &str, status: u16) {
    if !request.url.split('/').take(3).eq(location.split('/').take(3)) {
        request
            .headers
            .retain(|(name, _)| !["authorization", "cookie"].contains(&name.to_lowercase().as_str()));
    }
    if status < 307 {
        (request.method, request.body) = ("GET".into(), None);
    }
    request.url = location.into();
}

fn multipart(form: &Map<String, Value>, boundary: &str, script: &str) -> Result<Vec<u8>, String> {
    let escaped = |text: &str| text.replace('"', "%22").replace('\r', "%0D").replace('\n', "%0A");
    let mut body = Vec::new();
    for (name, value) in form {
        let mut head = format!("--{boundary}\r\nContent-Disposition: form-data; name=\"{}\"", escaped(name));
        let content = match value["filePath"].as_str() {
            Some(path) => {
                head += &format!("; filename=\"{}\"", escaped(paths::name(path)));
                head.extend(
                    value["mediaType"].as_str().map(|kind| format!("\r\nContent-Type: {}", escaped(kind))),
                );
                let file = folders::read(&paths::beside(script, path))
                    .or_else(|error| folders::read(path).or(Err(error)));
                file.map_err(|error| error.message)?
            }
            None => value.as_str().map_or_else(|| value.to_string(), Into::into).into(),
        };
        body.extend([head.as_bytes(), b"\r\n\r\n", &content, b"\r\n"].concat());
    }
    body.extend(format!("--{boundary}--\r\n").bytes());
    Ok(body)
}
