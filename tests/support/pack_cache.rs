//! The bundled packs, compiled once for all the tests' homes.

use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::LazyLock;

use super::home::PROGRAM;

static COMPILED: LazyLock<Vec<PathBuf>> = LazyLock::new(compile);

pub fn copy_into(home: &Path) {
    let cache = home.join("cache");
    fs::create_dir_all(&cache).unwrap();
    for file in &*COMPILED {
        fs::copy(file, cache.join(file.file_name().unwrap())).unwrap();
    }
}

fn compile() -> Vec<PathBuf> {
    let cache = Path::new(env!("CARGO_TARGET_TMPDIR")).join("pack-cache");
    fs::create_dir_all(&cache).unwrap();
    // A test on the rig is a process of its own.
    let lock = File::create(cache.with_extension("lock")).unwrap();
    lock.lock().unwrap();

    let bundled = files(&Path::new(env!("CARGO_MANIFEST_DIR")).join("../core/bundled"));
    let packs = bundled.filter(|path| path.extension() == Some("wasm".as_ref()));
    let compiled: Vec<PathBuf> = packs.map(|pack| compile_one(&pack, &cache)).collect();
    for outdated in files(&cache).filter(|file| !compiled.contains(file)) {
        fs::remove_file(outdated).unwrap();
    }
    compiled
}

fn compile_one(pack: &Path, cache: &Path) -> PathBuf {
    let digest = tapgate_sandbox::digest(&fs::read(pack).unwrap());
    let find = || tapgate_sandbox::Cache::new(cache).unwrap().intact(&digest);
    find().unwrap_or_else(|| {
        let mut compiler = Command::new(PROGRAM);
        compiler.arg("compile-pack").arg(cache).stdin(File::open(pack).unwrap());
        assert!(compiler.status().unwrap().success(), "{} does not compile", pack.display());
        find().unwrap()
    })
}

fn files(folder: &Path) -> impl Iterator<Item = PathBuf> + use<> {
    fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path())
}
