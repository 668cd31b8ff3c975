//! Fetches, signs and publishes packs, and downloads other files. Everything here blocks. Signatures are carried,
//! and checked by the runtime.

mod artifact;
mod body;
mod exchange;
mod http;
mod login;
mod reference;
mod registry;
mod signing;
mod source;

pub use artifact::publish;
pub use exchange::exchange;
pub use http::{is_loopback, tls_config};
pub use signing::{SigningKey, is_outdated, signature_path};
pub use source::{fetch, get, read_file};

/// A component, and the signature that came with it.
#[derive(Debug, PartialEq)]
pub struct Download {
    pub wasm: Vec<u8>,
    /// The text of a `.minisig` file.
    pub signature: Option<String>,
}

/// Is told the bytes read so far, and the total where it is known.
pub type Progress<'a> = &'a mut dyn FnMut(u64, Option<u64>);
