//! The packs' components in the home, and their compiled forms.

use std::collections::HashSet;
use std::path::PathBuf;
use std::sync::OnceLock;

use tapgate_sandbox::{Cache, Fault, Sandbox, digest};

use crate::compiler::Compiler;
use crate::error::{Error, Result};
use crate::folder::{Home, write_whole};

pub struct Loader {
    cache: PathBuf,
    components: PathBuf,
    compiler: Compiler,
    sandbox: OnceLock<Result<Sandbox, Fault>>,
}

impl Loader {
    pub fn new(home: &Home, compiler: Compiler) -> Result<Self> {
        let (cache, components) = (home.folder("cache")?, home.folder("packs")?);
        Ok(Self { cache, components, compiler, sandbox: OnceLock::new() })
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
        tokio::task::spawn_blocking(move || write_whole(&folder.join(digest(&wasm) + ".wasm"), &wasm)).await?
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

    pub async fn component(&self, name: &str, approved: &str) -> Result<Vec<u8>> {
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

impl Home {
    /// Deletes the compiled forms that are damaged, which are then compiled again. Gives how many there were.
    pub fn mend_cache(&self) -> Result<usize> {
        let folder = self.folder("cache")?;
        let cache = Cache::new(&folder).map_err(|fault| Error::failed(format!("Packs {fault}.")))?;
        let mend = || -> std::io::Result<usize> {
            cache.damaged()?.iter().map(|file| std::fs::remove_file(file).map(|()| 1)).sum()
        };
        mend().map_err(|error| Self::unwritable(&folder, &error))
    }
}
