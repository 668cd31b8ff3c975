//! The binaries that are committed, so that building tapgate needs only Rust.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use sha2::{Digest, Sha256};
use tapgate_sandbox::{Cache, Sandbox};

use crate::{command, root, run, target};

/// What is built from which sources. `stamp` holds the digest of the sources as they were then.
struct Bundle {
    sources: &'static [&'static str],
    stamp: &'static str,
}

const PACKS: Bundle =
    Bundle { sources: &["wit", "host-api", "tools"], stamp: "runtime/core/bundled/sources.sha256" };

const HELPER: Bundle = Bundle {
    sources: &["runtime/android/helper/src/main", "runtime/android/helper/pom.xml"],
    stamp: "runtime/android/bundled/sources.sha256",
};

const TEST_PACK: Bundle =
    Bundle { sources: &["wit", "tests/packs/puppet"], stamp: "tests/packs/sources.sha256" };

pub fn packs() -> Result<()> {
    let names = entries(&root().join("tools"))?;
    let bundled = root().join("runtime/core/bundled");
    for (name, wasm) in names.iter().zip(build(&names)?) {
        let manifest = describe(name, &wasm).with_context(|| format!("the {name} pack"))?;
        update(&bundled.join(format!("{name}.wasm")), &wasm)?;
        update(&bundled.join(format!("{name}.json")), (manifest + "\n").as_bytes())?;
    }
    PACKS.stamp()
}

pub fn test_pack() -> Result<()> {
    update(&root().join("tests/packs/puppet.wasm"), &build(&["puppet".into()])?[0])?;
    TEST_PACK.stamp()
}

pub fn helper() -> Result<()> {
    let maven = if cfg!(windows) { "mvn.cmd" } else { "mvn" };
    run(command(maven).args(["-q", "-f", "runtime/android/helper/pom.xml", "package", "-DskipTests"]))?;
    let built = fs::read(root().join("runtime/android/helper/target/helper.jar"))?;
    update(&root().join("runtime/android/bundled/helper.jar"), &built)?;
    HELPER.stamp()
}

/// The component of each pack.
fn build(names: &[String]) -> Result<Vec<Vec<u8>>> {
    let mut build = command("cargo");
    build.args(["build", "--locked", "--profile", "pack", "--target", "wasm32-wasip2"]);
    build.args(names.iter().map(|name| format!("--package=tapgate-pack-{name}")));
    // Panic messages hold source paths, and the builder's are nobody's business.
    let home = std::env::home_dir().context("no home folder")?;
    let cargo_home = std::env::var_os("CARGO_HOME").map_or(home.join(".cargo"), PathBuf::from);
    let registries =
        fs::read_dir(cargo_home.join("registry/src"))?.map(|entry| Ok((entry?.path(), "crates")));
    let prefixes = [Ok((home, "home")), Ok((root(), "tapgate"))]
        .into_iter()
        .chain(registries)
        .collect::<Result<Vec<_>>>()?;
    // The flow pack's JavaScript engine is in C. WASI_SDK names a toolchain for that; without it, Debian's is used.
    if std::env::var_os("WASI_SDK").is_none() {
        let remapped =
            prefixes.iter().map(|(path, name)| format!(" -ffile-prefix-map={}={name}", path.display()));
        build.env("RQUICKJS_SYS_NO_WASI_SDK", "1").env("CC_wasm32_wasip2", "clang-22");
        build.env("AR_wasm32_wasip2", "llvm-ar-22");
        build.env(
            "CFLAGS_wasm32_wasip2",
            "-isystem/usr/include/wasm32-wasi".to_owned() + &String::from_iter(remapped),
        );
    }
    let flags: Vec<String> = prefixes
        .iter()
        .map(|(path, name)| format!("--remap-path-prefix={}={name}", path.display()))
        .collect();
    run(build.env("CARGO_ENCODED_RUSTFLAGS", flags.join("\x1f"))).context(
        "the packs need `rustup target add wasm32-wasip2`, and Debian's clang-22, llvm-22 and wasi-libc",
    )?;
    let built = |name| fs::read(target().join(format!("wasm32-wasip2/pack/tapgate_pack_{name}.wasm")));
    Ok(names.iter().map(built).collect::<Result<_, _>>()?)
}

impl Bundle {
    fn stamp(&self) -> Result<()> {
        update(&root().join(self.stamp), self.digest()?.as_bytes())
    }

    fn digest(&self) -> Result<String> {
        let mut hasher = Sha256::new();
        let mut waiting: Vec<String> = self.sources.iter().map(ToString::to_string).collect();
        while let Some(name) = waiting.pop() {
            let path = root().join(&name);
            if path.is_dir() {
                waiting.extend(entries(&path)?.iter().map(|inner| format!("{name}/{inner}")));
            } else {
                hasher.update(name + "\0");
                hasher.update(fs::read(path)?);
            }
        }
        Ok(hasher.finalize().iter().map(|byte| format!("{byte:02x}")).collect::<String>() + "\n")
    }
}

fn describe(name: &str, wasm: &[u8]) -> Result<String> {
    let folder = target().join("pack-cache");
    fs::create_dir_all(&folder)?;
    let sandbox = Sandbox::new(Cache::new(&folder)?)?;
    let digest = tapgate_sandbox::digest(wasm);
    if sandbox.load(name, &digest)?.is_none() {
        sandbox.cache().compile(wasm)?;
    }
    let pack = sandbox.load(name, &digest)?.context("was compiled, and does not load")?;
    Ok(tokio::runtime::Runtime::new()?.block_on(pack.describe())?)
}

/// The names in a folder, sorted, without hidden files and build output.
fn entries(folder: &Path) -> Result<Vec<String>> {
    let names = fs::read_dir(folder)?.map(|entry| Ok(entry?.file_name().to_string_lossy().into_owned()));
    let mut names = names.collect::<Result<Vec<_>>>()?;
    names.retain(|name| !name.starts_with('.') && name != "target");
    names.sort();
    Ok(names)
}

/// Leaves a file that is already right alone, so that cargo does not rebuild what embeds it.
fn update(path: &Path, bytes: &[u8]) -> Result<()> {
    if fs::read(path).is_ok_and(|old| old == bytes) {
        return Ok(());
    }
    fs::write(path, bytes).with_context(|| format!("cannot write {}", path.display()))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn committed_binaries_are_as_new_as_their_sources() {
        for bundle in [PACKS, TEST_PACK, HELPER] {
            let stamped = fs::read_to_string(root().join(bundle.stamp)).unwrap();
            assert_eq!(
                stamped,
                bundle.digest().unwrap(),
                "{:?} changed: run `cargo xtask bundle`",
                bundle.sources
            );
        }
    }
}
