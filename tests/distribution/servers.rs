//! A web server that answers as a test says, and Debian's `docker-registry`. Both listen on loopback.

use std::fs;
use std::io::{self, BufRead, BufReader, Read, Write};
use std::net::{TcpListener, TcpStream};
use std::process::{Child, Command, Stdio};
use std::sync::{Arc, Mutex};

use rustls::pki_types::PrivateKeyDer;
use rustls::{ServerConfig, ServerConnection, StreamOwned};
use tempfile::{NamedTempFile, TempDir};

use crate::support::eventually;

pub struct Web {
    pub address: String,
    /// The head of each request so far.
    requests: Arc<Mutex<Vec<String>>>,
}

impl Web {
    /// `answer` is given the path with its query, and the whole head.
    pub fn plain(answer: impl Fn(&str, &str) -> Vec<u8> + Send + 'static) -> Self {
        Self::start(None, answer)
    }

    /// Also gives the file that holds its self-signed certificate.
    #[allow(deprecated, reason = "ring is the provider that the product links")]
    pub fn secure(answer: impl Fn(&str, &str) -> Vec<u8> + Send + 'static) -> (Self, NamedTempFile) {
        let identity = rcgen::generate_simple_self_signed(["127.0.0.1".to_owned()]).unwrap();
        let key = PrivateKeyDer::Pkcs8(identity.signing_key.serialize_der().into());
        let config = ServerConfig::builder_with_provider(rustls::crypto::ring::default_provider().into())
            .with_safe_default_protocol_versions()
            .unwrap()
            .with_no_client_auth()
            .with_single_cert(vec![identity.cert.der().clone()], key)
            .unwrap();
        let certificate = NamedTempFile::new().unwrap();
        fs::write(&certificate, identity.cert.pem()).unwrap();
        (Self::start(Some(config.into()), answer), certificate)
    }

    pub fn requests(&self) -> String {
        self.requests.lock().unwrap().concat()
    }

    fn start(
        tls: Option<Arc<ServerConfig>>,
        answer: impl Fn(&str, &str) -> Vec<u8> + Send + 'static,
    ) -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let web = Self { address: listener.local_addr().unwrap().to_string(), requests: Arc::default() };
        let requests = web.requests.clone();
        let answer = move |head: &str| {
            requests.lock().unwrap().push(head.into());
            answer(head.split(' ').nth(1).unwrap_or_default(), head)
        };
        std::thread::spawn(move || {
            for stream in listener.incoming().flatten() {
                // A client that refuses the certificate or the size hangs up.
                let _ = match tls.clone() {
                    Some(tls) => {
                        serve(StreamOwned::new(ServerConnection::new(tls).unwrap(), stream), &answer)
                    }
                    None => serve(stream, &answer),
                };
            }
        });
        web
    }
}

/// `head` is the status, and any header lines after it.
pub fn response(head: &str, body: impl AsRef<[u8]>) -> Vec<u8> {
    let body = body.as_ref();
    let head = format!("HTTP/1.1 {head}\r\nconnection: close\r\ncontent-length: {}\r\n\r\n", body.len());
    [head.as_bytes(), body].concat()
}

pub fn redirect(location: &str) -> Vec<u8> {
    response(&format!("307 Temporary Redirect\r\nlocation: {location}"), "")
}

fn serve(stream: impl Read + Write, answer: impl Fn(&str) -> Vec<u8>) -> io::Result<()> {
    let mut stream = BufReader::new(stream);
    let mut head = String::new();
    while stream.read_line(&mut head)? > "\r\n".len() {}
    stream.get_mut().write_all(&answer(&head))?;
    stream.get_mut().flush()
}

pub struct Registry {
    pub address: String,
    process: Child,
    _folder: TempDir,
}

impl Registry {
    /// With an account, a name and its password, it lets nobody else in.
    pub fn start(account: Option<[&str; 2]>) -> Self {
        let folder = tempfile::tempdir().unwrap();
        let address = TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap().to_string();
        let mut config = serde_json::json!({
            "version": "0.1",
            "storage": {"filesystem": {"rootdirectory": folder.path()}},
            "http": {"addr": address},
        });
        if let Some(account) = account {
            let path = folder.path().join("accounts");
            fs::write(&path, Command::new("htpasswd").arg("-Bbn").args(account).output().unwrap().stdout)
                .unwrap();
            config["auth"] = serde_json::json!({"htpasswd": {"realm": "test", "path": path}});
        }
        let path = folder.path().join("config.yml");
        fs::write(&path, config.to_string()).unwrap();
        let mut command = Command::new("docker-registry");
        let process = command.arg("serve").arg(path).stdout(Stdio::null()).stderr(Stdio::null()).spawn();
        let registry = Self { address, process: process.unwrap(), _folder: folder };
        eventually("the registry listened", || TcpStream::connect(&registry.address).is_ok());
        registry
    }
}

impl Drop for Registry {
    fn drop(&mut self) {
        let _ = self.process.kill();
        let _ = self.process.wait();
    }
}
