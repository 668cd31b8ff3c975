//! The few of toybox's tools that adb clients use.

use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};
use std::io::Read;

use flate2::Compression;
use flate2::bufread::GzEncoder;

use super::Reply;
use crate::phone::State;

pub fn run(state: &mut State, words: &[&str], stdin: Vec<u8>) -> Option<Reply> {
    let (options, operands): (Vec<&str>, Vec<&str>) =
        words[1..].iter().partition(|word| word.starts_with('-'));
    let has = |letter| options.iter().any(|option| option.contains(letter));
    let missing = |path| Reply::error(1, format!("{}: {path}: No such file or directory", words[0]));
    Some(match (words[0], &operands[..]) {
        ("true" | ":", _) => verdict(true),
        ("false", _) => verdict(false),
        ("echo", _) => Reply::lines([words[1..].join(" ")]),
        ("[", [path, "]"]) | ("test", [path]) if has('f') || has('e') => {
            verdict(state.files.contains_key(*path))
        }
        ("cat", []) => Reply::output(stdin),
        ("cat", ["/proc/sys/kernel/random/boot_id"]) => {
            let unique = BuildHasherDefault::<DefaultHasher>::new().hash_one(&state.serial) >> 16;
            Reply::lines([format!("7a96a7e0-0000-4000-8000-{unique:012x}")])
        }
        ("cat", [path]) => state.files.get(*path).cloned().map_or_else(|| missing(path), Reply::output),
        ("mv", [from, to]) => match state.files.remove(*from) {
            Some(content) => {
                state.files.insert((*to).to_owned(), content);
                verdict(true)
            }
            None => missing(from),
        },
        ("rm", paths) => {
            let absent: Vec<_> = paths.iter().filter(|path| state.files.remove(**path).is_none()).collect();
            absent.first().filter(|_| !has('f')).map_or_else(Reply::default, |path| missing(path))
        }
        ("gzip", []) => {
            let mut packed = Vec::new();
            match GzEncoder::new(&stdin[..], Compression::fast()).read_to_end(&mut packed) {
                Ok(_) => Reply::output(packed),
                Err(error) => Reply::error(1, format!("gzip: {error}")),
            }
        }
        ("grep", [pattern]) => {
            let text = String::from_utf8_lossy(&stdin);
            let found: Vec<_> =
                text.lines().filter(|line| pattern.split('|').any(|part| line.contains(part))).collect();
            Reply { status: found.is_empty().into(), ..Reply::lines(found) }
        }
        _ => return None,
    })
}

fn verdict(success: bool) -> Reply {
    Reply { status: (!success).into(), ..Reply::default() }
}
