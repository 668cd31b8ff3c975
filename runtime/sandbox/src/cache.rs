//! Compiled packs on disk.

use std::hash::{DefaultHasher, Hash, Hasher};
use std::io::Write;
use std::path::{Path, PathBuf};

use sha2::{Digest, Sha256};
use wasmtime::component::Component;
use wasmtime::{Config, Engine};

use crate::Fault;

/// Deep enough for an interpreter inside a pack, and within the fibre's stack of 2 MiB.
const WASM_STACK_BYTES: usize = 1 << 20;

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
        engine.precompile_compatibility_hash().hash(&mut hasher);
        Ok(Self { engine, folder: folder.into(), flavour: hasher.finish() })
    }

    pub fn folder(&self) -> &Path {
        &self.folder
    }

    /// Compiles a component into the cache. A hostile one can make this take any time and memory.
    pub fn compile(&self, wasm: &[u8]) -> Result<(), Fault> {
        let native = self.engine.precompile_component(wasm).map_err(Fault::not_a_pack)?;
        let write = || -> std::io::Result<()> {
            let mut file = tempfile::NamedTempFile::new_in(&self.folder)?;
            file.write_all(&native)?;
            file.as_file().sync_all()?;
            file.persist(self.path(&digest(wasm)))?;
            Ok(())
        };
        write().map_err(|error| Fault::Host(format!("cannot write to {}: {error}", self.folder.display())))
    }

    pub(crate) fn engine(&self) -> &Engine {
        &self.engine
    }

    /// `None` if it has not been compiled, or what was compiled cannot be used.
    pub(crate) fn component(&self, engine: &Engine, digest: &str) -> Option<Component> {
        #[expect(
            unsafe_code,
            reason = "only `compile` writes these files, in an owner-only folder, and never in place"
        )]
        unsafe {
            // Where a file cannot be mapped as code, as under Wine or on a `noexec` mount, it is read.
            let path = self.path(digest);
            let read = || Component::deserialize(engine, std::fs::read(&path).ok()?).ok();
            Component::deserialize_file(engine, &path).ok().or_else(read)
        }
    }

    fn path(&self, digest: &str) -> PathBuf {
        self.folder.join(format!("{digest}-{:016x}.cwasm", self.flavour))
    }
}
