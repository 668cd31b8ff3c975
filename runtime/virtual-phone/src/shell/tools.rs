//! The few of toybox's tools that the drivers use.

use std::io::Read;

use flate2::Compression;
use flate2::bufread::GzEncoder;
use sha2::{Digest, Sha256};

use super::Reply;
use crate::phone::State;

pub fn run(state: &mut State, words: &[&str], stdin: Vec<u8>) -> Option<Reply> {
    let files = &mut state.files;
    Some(match words {
        ["echo", rest @ ..] => Reply::lines([rest.join(" ")]),
        ["cat"] => Reply::output(stdin),
        ["cat", "/proc/sys/kernel/random/boot_id"] => {
            let unique = state.boot >> 16;
            Reply::lines([format!("7a96a7e0-0000-4000-8000-{unique:012x}")])
        }
        ["cat", paths @ ..] => each_file("cat", paths, |path| files.get(path).cloned()),
        ["chmod", _mode, paths @ ..] => each_file("chmod", paths, |path| files.get(path).map(|_| Vec::new())),
        ["stat", "-c", format, paths @ ..] => each_file("stat", paths, |path| {
            let size = files.get(path)?.len().to_string();
            Some((format.replace("%s", &size).replace("%n", path) + "\n").into())
        }),
        ["mkdir", "-p", ..] => Reply::default(),
        ["rm", "-f", paths @ ..] => {
            paths.iter().for_each(|path| state.remove(path));
            Reply::default()
        }
        ["mv", "-n", _, to] if files.contains_key(*to) => Reply::default(),
        ["mv", _, from, to] => state.rename(from, to).map_or_else(
            || Reply::error(1, format!("mv: bad '{from}': No such file or directory")),
            |()| Reply::default(),
        ),
        ["realpath", paths @ ..] => each_file("realpath", paths, |path| {
            let exists = state.files.contains_key(path) || state.folder(path).is_some();
            exists.then(|| (path.replacen("/sdcard", "/storage/emulated/0", 1) + "\n").into())
        }),
        ["sha256sum"] => {
            Reply::lines([
                Sha256::digest(stdin).iter().map(|byte| format!("{byte:02x}")).collect::<String>() + "  -"
            ])
        }
        ["gzip"] | ["gzip", "-1"] => {
            let mut packed = Vec::new();
            match GzEncoder::new(&stdin[..], Compression::fast()).read_to_end(&mut packed) {
                Ok(_) => Reply::output(packed),
                Err(error) => Reply::error(1, format!("gzip: {error}")),
            }
        }
        _ => return None,
    })
}

/// `output` gives nothing for a file that is missing.
fn each_file(tool: &str, paths: &[&str], output: impl Fn(&str) -> Option<Vec<u8>>) -> Reply {
    let mut reply = Reply::default();
    for path in paths {
        match output(path) {
            Some(output) => reply.stdout.extend(output),
            None => {
                reply.status = 1;
                reply.stderr += &format!("{tool}: {path}: No such file or directory\n");
            }
        }
    }
    reply
}
