//! One version of one pack, from its bytes to a call of it.

use std::borrow::Cow;
use std::collections::HashSet;
use std::io::Write;
use std::path::PathBuf;
use std::sync::{Arc, OnceLock};
use std::time::Duration;

use async_trait::async_trait;
use serde_json::Value;
use tapgate_sandbox::{Cache, Fault, Sandbox, digest};
use tapgate_shared::manifest::Manifest;
use tokio::sync::OnceCell;

use super::Compiler;
use super::annotations::Annotations;
use super::observers::Backlog;
use crate::call::Call;
use crate::capabilities::Capabilities;
use crate::policy::Origin;
use crate::tools::{Handler, Kind, Tool};
use crate::{Arguments, Error, Home, Reply, Result};

pub(super) struct Pack {
    pub manifest: Arc<Manifest>,
    pub backlog: Backlog,
    pub annotations: Annotations,
    code: Code,
    loader: Arc<Loader>,
    loaded: OnceCell<tapgate_sandbox::Pack>,
}

pub(super) enum Code {
    Bundled(&'static [u8]),
    Installed { digest: String },
}

/// The home's components and their compiled forms.
pub(super) struct Loader {
    cache: PathBuf,
    components: PathBuf,
    compiler: Compiler,
    sandbox: OnceLock<Result<Sandbox, Fault>>,
}

impl Pack {
    pub fn new(manifest: Arc<Manifest>, code: Code, loader: &Arc<Loader>) -> Arc<Self> {
        Arc::new(Self {
            manifest,
            backlog: Backlog::default(),
            annotations: Annotations::default(),
            code,
            loader: Arc::clone(loader),
            loaded: OnceCell::new(),
        })
    }

    pub fn origin(&self) -> Origin {
        match &self.code {
            Code::Bundled(_) => Origin::Bundled,
            Code::Installed { digest } => Origin::ThirdParty { digest: digest.clone() },
        }
    }

    pub fn digest(&self) -> String {
        match &self.code {
            Code::Bundled(wasm) => digest(wasm),
            Code::Installed { digest } => digest.clone(),
        }
    }

    pub async fn load(&self) -> Result<&tapgate_sandbox::Pack> {
        let name = &self.manifest.name;
        let loading = self.loaded.get_or_try_init(|| async {
            let wasm = match &self.code {
                Code::Bundled(wasm) => Cow::Borrowed(*wasm),
                Code::Installed { digest } => Cow::Owned(self.loader.component(name, digest).await?),
            };
            self.loader
                .load(name, &wasm)
                .await
                .map_err(|fault| Error::failed(format!("The {name} pack {fault}.")))
        });
        loading.await
    }

    pub async fn run(
        &self,
        call: &Call,
        tool: &Tool,
        arguments: &str,
        capabilities: Capabilities,
    ) -> Result<Reply> {
        let pack = self.load().await?;
        let lease = capabilities.lease();
        let time_up = call.tracker.time_up(Duration::from_millis(tool.manifest.timeout_ms.into()));
        let reply = tokio::select! {
            biased;
            reply = pack.call(tool.own_name(), arguments, Box::new(capabilities), time_up) => reply,
            never = lease.release_when_idle() => match never {},
        };
        reply.map_err(|fault| {
            Error::failed(format!(
                "{} was stopped: its pack {fault}. What it had done stays done.",
                tool.name()
            ))
        })
    }
}

#[async_trait]
impl Handler for Pack {
    async fn call(&self, call: &Call, tool: &Arc<Tool>, arguments: Arguments) -> Result<Reply> {
        // What its observer has yet to hear of may be just what this call is about.
        if tool.kind != Kind::Observer {
            self.backlog.catch_up().await;
        }
        let capabilities = Capabilities::new(call.clone(), Arc::clone(tool));
        let mut reply = self.run(call, tool, &Value::Object(arguments).to_string(), capabilities).await?;
        call.annotate(&mut reply).await;
        Ok(reply)
    }
}

impl Loader {
    pub fn new(cache: PathBuf, components: PathBuf, compiler: Compiler) -> Self {
        Self { cache, components, compiler, sandbox: OnceLock::new() }
    }

    pub async fn load(&self, name: &str, wasm: &[u8]) -> Result<tapgate_sandbox::Pack, Fault> {
        let sandbox = self.sandbox.get_or_init(|| Sandbox::new(Cache::new(&self.cache)?));
        let sandbox = sandbox.as_ref().map_err(Clone::clone)?;
        let digest = digest(wasm);
        if let Some(pack) = sandbox.load(name, &digest)? {
            return Ok(pack);
        }
        self.compiler.compile(sandbox.cache(), wasm).await?;
        sandbox.load(name, &digest)?.ok_or_else(|| {
            Fault::Host(format!(
                "what was compiled into {} does not load. Run `tapgate stop` and try again",
                self.cache.display()
            ))
        })
    }

    pub async fn keep(&self, wasm: Vec<u8>) -> Result<()> {
        let folder = self.components.clone();
        tokio::task::spawn_blocking(move || {
            let write = || -> std::io::Result<()> {
                let mut file = tempfile::NamedTempFile::new_in(&folder)?;
                file.write_all(&wasm)?;
                file.as_file().sync_all()?;
                Ok(file.persist(folder.join(digest(&wasm) + ".wasm")).map(drop)?)
            };
            write().map_err(|error| Home::unwritable(&folder, &error))
        })
        .await?
    }

    /// Deletes the components and compiled forms of every other digest.
    pub fn keep_only(&self, digests: &HashSet<String>) {
        let files =
            [&self.components, &self.cache].into_iter().flat_map(std::fs::read_dir).flatten().flatten();
        for file in files {
            let name = file.file_name().to_string_lossy().into_owned();
            // A name that starts with a dot is a file that is being written.
            let is_wanted = name.starts_with('.')
                || name.split(['.', '-']).next().is_some_and(|digest| digests.contains(digest));
            if !is_wanted && let Err(error) = std::fs::remove_file(file.path()) {
                tracing::warn!("cannot remove {}: {error}", file.path().display());
            }
        }
    }

    async fn component(&self, name: &str, approved: &str) -> Result<Vec<u8>> {
        let path = self.components.join(format!("{approved}.wasm"));
        match tokio::fs::read(&path).await {
            Ok(wasm) if digest(&wasm) == approved => Ok(wasm),
            read => Err(Error::refused(format!(
                "The {name} pack was not run: {} {}. Its owner can install it again.",
                path.display(),
                read.map_or_else(
                    |error| format!("cannot be read ({error})"),
                    |_| "has changed since it was approved".into()
                )
            ))),
        }
    }
}
