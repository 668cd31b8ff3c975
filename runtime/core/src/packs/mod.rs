//! Packs as a source of tools.

mod compiler;

use std::path::PathBuf;
use std::sync::{Arc, Once, OnceLock};
use std::time::Duration;

use async_trait::async_trait;
use serde_json::Value;
use tapgate_host_api::manifest::Manifest;
use tapgate_sandbox::{Cache, Fault, Sandbox};
use tokio::sync::OnceCell;

pub use compiler::{Compiler, compile_pack};

use crate::call::Call;
use crate::capabilities::Capabilities;
use crate::tools::{Handler, Tool};
use crate::{Arguments, Error, Reply, Result};

/// Each component with what it describes itself as, so that tools can be listed before anything is compiled.
const BUNDLED: &[(&[u8], &str)] = include!(concat!(env!("OUT_DIR"), "/bundled.rs"));

/// Lets a client's handshake and tool list go first.
const WARM_UP_AFTER: Duration = Duration::from_millis(50);

pub(crate) struct Packs {
    packs: Vec<Arc<Pack>>,
    warmed: Once,
}

struct Pack {
    manifest: Manifest,
    wasm: &'static [u8],
    loader: Arc<Loader>,
    loaded: OnceCell<tapgate_sandbox::Pack>,
}

struct Loader {
    folder: PathBuf,
    compiler: Compiler,
    sandbox: OnceLock<Result<Sandbox, Fault>>,
}

impl Packs {
    pub fn new(cache: PathBuf, compiler: Compiler) -> Result<Self> {
        let loader = Arc::new(Loader { folder: cache, compiler, sandbox: OnceLock::new() });
        let pack = |(wasm, manifest): (&'static [u8], &str)| {
            let manifest = serde_json::from_str(manifest).map_err(|error| {
                Error::failed(format!("A bundled pack is broken: {error}. Run `cargo xtask bundle`."))
            })?;
            Ok(Arc::new(Pack { manifest, wasm, loader: Arc::clone(&loader), loaded: OnceCell::new() }))
        };
        Ok(Self { packs: BUNDLED.iter().copied().map(pack).collect::<Result<_>>()?, warmed: Once::new() })
    }

    pub fn tools(&self) -> impl Iterator<Item = Tool> {
        self.packs.iter().flat_map(|pack| {
            let tools = pack.manifest.tools.iter().cloned();
            tools.map(|tool| Tool::new(&pack.manifest.name, tool, Arc::<Pack>::clone(pack)).taking_device())
        })
    }

    /// Loads the packs in the background, so that the first call need not wait for the compiler.
    pub fn warm_up(&self) {
        self.warmed.call_once(|| {
            let packs = self.packs.clone();
            tokio::spawn(async move {
                tokio::time::sleep(WARM_UP_AFTER).await;
                for pack in packs {
                    if let Err(error) = pack.load().await {
                        tracing::error!("{error}");
                    }
                }
            });
        });
    }
}

impl Pack {
    async fn load(&self) -> Result<&tapgate_sandbox::Pack> {
        let name = &self.manifest.name;
        let loading = self.loaded.get_or_try_init(|| self.loader.load(name, self.wasm));
        loading.await.map_err(|fault| Error::failed(format!("The {name} pack {fault}.")))
    }
}

#[async_trait]
impl Handler for Pack {
    async fn call(&self, call: &Call, tool: &Arc<Tool>, arguments: Arguments) -> Result<Reply> {
        let pack = self.load().await?;
        let capabilities = Capabilities::new(call.clone(), Arc::clone(tool));
        let lease = capabilities.lease();
        let (arguments, limit) =
            (Value::Object(arguments).to_string(), Duration::from_millis(tool.manifest.timeout_ms.into()));
        let reply = tokio::select! {
            biased;
            reply = pack.call_tool(tool.name(), &arguments, Box::new(capabilities), limit) => reply,
            never = lease.release_when_idle() => match never {},
        };
        reply.map_err(|fault| {
            Error::failed(format!("{} was stopped: its pack {fault}. What it had done stays done; `screen` shows where things stand.", tool.name()))
        })
    }
}

impl Loader {
    async fn load(&self, name: &str, wasm: &[u8]) -> Result<tapgate_sandbox::Pack, Fault> {
        let sandbox = self.sandbox.get_or_init(|| Sandbox::new(Cache::new(&self.folder)?));
        let sandbox = sandbox.as_ref().map_err(Clone::clone)?;
        let digest = tapgate_sandbox::digest(wasm);
        if let Some(pack) = sandbox.load(name, &digest)? {
            return Ok(pack);
        }
        self.compiler.compile(sandbox.cache(), wasm).await?;
        sandbox.load(name, &digest)?.ok_or_else(|| {
            Fault::Host(format!(
                "what was compiled into {} does not load. Run `tapgate stop` and try again",
                self.folder.display()
            ))
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[tokio::test]
    async fn bundled_packs_describe_themselves_as_their_snapshots_say() {
        let cache = tempfile::tempdir().unwrap();
        for pack in Packs::new(cache.path().into(), Compiler::InProcess).unwrap().packs {
            let described = pack.load().await.unwrap().describe().await.unwrap();
            assert_eq!(serde_json::from_str::<Manifest>(&described).unwrap(), pack.manifest);
        }
    }
}
