//! A pack in the standard Wasm OCI artifact layout.

use std::collections::BTreeMap;

use anyhow::{Context, Result, bail, ensure};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use wasmparser::{Parser, Payload};

use crate::reference::Reference;
use crate::registry::{MANIFEST_TYPE, Repository, digest};
use crate::{Download, Progress};

const CONFIG_TYPE: &str = "application/vnd.wasm.config.v0+json";
const LAYER_TYPE: &str = "application/wasm";
/// Standard tools insist on exactly one layer, so the signature is an annotation of the manifest.
const SIGNATURE: &str = "tapgate.signature.minisign";
/// The name under which tools such as `oras` save the layer.
const TITLE: &str = "org.opencontainers.image.title";

/// Pushes a pack to `HOST/NAME:TAG`, and gives the reference by digest that pins it.
pub fn publish(pack: &Download, reference: &str) -> Result<String> {
    let mut reference: Reference = reference.parse()?;
    ensure!(reference.digest.is_none(), "A pack is published to a tag, not a digest. Write HOST/NAME:TAG.");
    let pushed = push(pack, &reference).with_context(|| format!("Cannot publish to {reference}"))?;
    reference.digest = Some(pushed);
    Ok(reference.to_string())
}

pub(crate) fn pull(reference: &Reference, limit: u64, progress: Progress) -> Result<Download> {
    let mut repository = Repository::for_pulling(reference);
    let Manifest { layers, mut annotations } =
        serde_json::from_slice(&repository.manifest()?).context("It is not a Wasm artifact")?;
    let components: Vec<_> = layers.iter().filter(|layer| layer.media_type == LAYER_TYPE).collect();
    let [layer] = components[..] else {
        bail!("It is not a Wasm artifact, which has one {LAYER_TYPE} layer. Check the reference.");
    };
    let wasm = repository.blob(&layer.digest, layer.size, limit, progress)?;
    Ok(Download { wasm, signature: annotations.remove(SIGNATURE) })
}

#[derive(Deserialize)]
struct Manifest {
    layers: Vec<Descriptor>,
    #[serde(default)]
    annotations: BTreeMap<String, String>,
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
struct Descriptor {
    media_type: String,
    digest: String,
    size: u64,
}

impl Descriptor {
    fn of(media_type: &str, blob: &[u8]) -> Self {
        Self { media_type: media_type.into(), digest: digest(blob), size: blob.len() as u64 }
    }
}

fn push(Download { wasm, signature }: &Download, reference: &Reference) -> Result<String> {
    let layer = Descriptor::of(LAYER_TYPE, wasm);
    let config = serde_json::to_vec(&json!({
        "created": jiff::Timestamp::now(),
        "architecture": "wasm",
        "os": "wasip2",
        "layerDigests": [layer.digest],
        "component": imports_and_exports(wasm)?,
    }))?;
    let mut manifest = json!({
        "schemaVersion": 2,
        "mediaType": MANIFEST_TYPE,
        "config": Descriptor::of(CONFIG_TYPE, &config),
        "layers": [layer],
    });
    let name = reference.repository.rsplit('/').next().unwrap_or_default();
    manifest["layers"][0]["annotations"][TITLE] = json!(format!("{name}.wasm"));
    if let Some(signature) = signature {
        manifest["annotations"][SIGNATURE] = json!(signature);
    }
    let manifest = serde_json::to_vec(&manifest)?;
    let mut repository = Repository::for_pushing(reference);
    repository.put_blob(&config)?;
    repository.put_blob(wasm)?;
    repository.put_manifest(&manifest)?;
    Ok(digest(&manifest))
}

fn imports_and_exports(wasm: &[u8]) -> Result<Value> {
    ensure!(Parser::is_component(wasm), "The file is not a WebAssembly component.");
    let (mut imports, mut exports, mut depth) = (Vec::new(), Vec::new(), 0);
    for payload in Parser::new(0).parse_all(wasm) {
        match payload? {
            Payload::Version { .. } => depth += 1,
            Payload::End(_) => depth -= 1,
            Payload::ComponentImportSection(section) if depth == 1 => {
                section
                    .into_iter()
                    .try_for_each(|import| import.map(|import| imports.push(import.name.name)))?;
            }
            Payload::ComponentExportSection(section) if depth == 1 => {
                section
                    .into_iter()
                    .try_for_each(|export| export.map(|export| exports.push(export.name.name)))?;
            }
            _ => {}
        }
    }
    Ok(json!({"imports": imports, "exports": exports}))
}
