//! Compiled packs on disk.

use std::fs::File;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::io::{self, Read, Write};
use std::path::{Path, PathBuf};

use sha2::{Digest, Sha256};
use wasmtime::component::Component;
use wasmtime::{Config, Engine};

use crate::Fault;

/// Deep enough for an interpreter inside a pack, and within the fibre's stack of 2 MiB.
const WASM_STACK_BYTES: usize = 1 << 20;

/// Each file ends in the CRC-32 of the rest. It has to catch a disk's mistakes, not forgery, and is far quicker
/// than a hash.
const LAYOUT: &str = "code, crc32";
const CHECKSUM_BYTES: u64 = 4;

/// A folder of native code. Whoever can write to it can run anything, so only the owner may.
#[derive(Clone)]
pub struct Cache {
    engine: Engine,
    folder: PathBuf,
    /// Tells apart what other versions of wasmtime, or other processors, left here.
    flavour: u64,
}

/// The SHA-256 that names a pack's bytes, in hex.
pub fn digest(wasm: &[u8]) -> String {
    Sha256::digest(wasm).iter().map(|byte| format!("{byte:02x}")).collect()
}

pub(crate) fn config() -> Config {
    let mut config = Config::new();
    config.epoch_interruption(true).max_wasm_stack(WASM_STACK_BYTES).wasm_backtrace_max_frames(None);
    config
}

impl Cache {
    pub fn new(folder: &Path) -> Result<Self, Fault> {
        let engine = Engine::new(&config()).map_err(Fault::host)?;
        let mut hasher = DefaultHasher::new();
        (LAYOUT, engine.precompile_compatibility_hash()).hash(&mut hasher);
        Ok(Self { engine, folder: folder.into(), flavour: hasher.finish() })
    }

    pub fn folder(&self) -> &Path {
        &self.folder
    }

    /// Compiles a component into the cache. A hostile one can make this take any time and memory.
    pub fn compile(&self, wasm: &[u8]) -> Result<(), Fault> {
        let native = self.engine.precompile_component(wasm).map_err(Fault::not_a_pack)?;
        let write = || -> io::Result<()> {
            let mut file = tempfile::NamedTempFile::new_in(&self.folder)?;
            file.write_all(&native)?;
            file.write_all(&crc32fast::hash(&native).to_le_bytes())?;
            file.as_file().sync_all()?;
            file.persist(self.path(&digest(wasm)))?;
            Ok(())
        };
        write().map_err(|error| Fault::Host(format!("cannot write to {}: {error}", self.folder.display())))
    }

    /// The file of this pack's compiled form, if there is one and it is as it was written.
    pub fn intact(&self, digest: &str) -> Option<PathBuf> {
        let path = self.path(digest);
        let is_damaged = is_damaged(&path);
        if is_damaged {
            tracing::warn!("{} is damaged, and is compiled again", path.display());
        }
        (!is_damaged && path.exists()).then_some(path)
    }

    /// Checks every file that this version would load.
    pub fn damaged(&self) -> io::Result<Vec<PathBuf>> {
        let files = self.folder.read_dir()?.flatten().map(|file| file.path());
        Ok(files
            .filter(|path| path.to_string_lossy().ends_with(&self.suffix()) && is_damaged(path))
            .collect())
    }

    pub(crate) fn engine(&self) -> &Engine {
        &self.engine
    }

    /// `None` if it has not been compiled, or what was compiled cannot be used.
    pub(crate) fn component(&self, engine: &Engine, digest: &str) -> Option<Component> {
        let path = self.intact(digest)?;
        #[expect(
            unsafe_code,
            reason = "only `compile` writes these files, in an owner-only folder, and this one is as it was written"
        )]
        unsafe {
            // Where a file cannot be mapped as code, as under Wine or on a `noexec` mount, it is read.
            let read = || Component::deserialize(engine, std::fs::read(&path).ok()?).ok();
            Component::deserialize_file(engine, &path).ok().or_else(read)
        }
    }

    fn path(&self, digest: &str) -> PathBuf {
        self.folder.join(format!("{digest}{}", self.suffix()))
    }

    fn suffix(&self) -> String {
        format!("-{:016x}.cwasm", self.flavour)
    }
}

/// Reads in pieces, so that code which never runs takes no memory.
fn is_damaged(path: &Path) -> bool {
    let matches = || -> io::Result<bool> {
        let mut file = File::open(path)?;
        let mut code = (&file).take(file.metadata()?.len().saturating_sub(CHECKSUM_BYTES));
        let (mut checksum, mut piece) = (crc32fast::Hasher::new(), vec![0; 64 << 10]);
        while let length @ 1.. = code.read(&mut piece)? {
            checksum.update(&piece[..length]);
        }
        let mut written = [0; CHECKSUM_BYTES as usize];
        file.read_exact(&mut written)?;
        Ok(checksum.finalize().to_le_bytes() == written && file.metadata()?.len() > CHECKSUM_BYTES)
    };
    matches().map_or_else(|error| error.kind() != io::ErrorKind::NotFound, |matches| !matches)
}
