//! One entry for each family of parsers, for the targets in `fuzz/` and for the seeded tests below. Each takes
//! any bytes, and panics only if a parser does or breaks one of its promises.

use tokio::runtime::{Builder, Runtime};

use crate::adb::Output;
use crate::complaint::{MAX_GIST, gist};
use crate::identity::properties;
use crate::nodes::{BULLET, MAX_DEPTH, MAX_NODES, MAX_WINDOWS};
use crate::{Foreground, Identity, NodeFlags, Window, apps, parse_dump, services, shell};

pub use crate::adb::fuzz::adb;
pub use crate::helper::fuzz::helper;
pub use crate::picture::fuzz::frame;

/// What `uiautomator dump` wrote.
pub fn tree(bytes: &[u8]) {
    let Ok(windows) = parse_dump(bytes) else { return };
    check_windows(&windows);
    assert_eq!(windows.iter().any(|window| window.active), !windows.is_empty());
    let nodes: usize = windows.iter().map(|window| window.nodes.len()).sum();
    assert!(nodes <= memchr::memmem::find_iter(bytes, b"<node").count());
}

/// What any other command wrote.
pub fn output(bytes: &[u8]) {
    let output = Output { stdout: bytes.to_vec(), status: Some(0), ..Output::default() };
    let text = output.text();
    assert!(gist(&text).chars().count() <= MAX_GIST && !gist(&text).contains('\n'));

    assert!(properties(&text).count() <= text.matches("]: [").count());
    if let Ok(identity) = Identity::parse(&text) {
        assert!(!identity.model.is_empty() && identity.hardware_serial.as_deref() != Some(""));
        assert!(identity.boot_id.is_none_or(|id| id.len() == 36));
    }

    assert!(apps::packages(&text).len() <= text.lines().count());
    assert!(text.lines().filter_map(Foreground::from_component).all(|app| apps::is_package(&app.package)));
    assert!(apps::check_started(&output).is_err() || !text.lines().any(|line| line.starts_with("Error: ")));

    shell::fuzz::check(&output);
    services::fuzz::check(&output);
}

/// What holds for a tree from either driver.
pub(crate) fn check_windows(windows: &[Window]) {
    assert!(windows.len() <= MAX_WINDOWS);
    assert!(windows.iter().map(|window| window.nodes.len()).sum::<usize>() <= MAX_NODES);
    for window in windows {
        let mut depths = Vec::<u16>::new();
        for node in &window.nodes {
            assert!(node.parent.is_none_or(|parent| (parent as usize) < depths.len()), "parents come first");
            depths.push(node.parent.map_or(0, |parent| depths[parent as usize] + 1));
            assert!(
                !node.flags.contains(NodeFlags::PASSWORD) || node.text.chars().all(|shown| shown == BULLET)
            );
        }
        assert!(depths.into_iter().all(|depth| depth <= MAX_DEPTH));
    }
}

pub(crate) fn block_on<T>(work: impl Future<Output = T>) -> T {
    thread_local! {
        static RUNTIME: Runtime = Builder::new_current_thread().enable_time().build().expect("a runtime");
    }
    RUNTIME.with(|runtime| runtime.block_on(work))
}

#[cfg(test)]
mod tests {
    use std::fs;
    use std::path::Path;

    use proptest::prelude::*;
    use proptest::sample::{Index, select};
    use proptest::test_runner::Config;

    use crate::testing::seeded;

    const CRATE: &str = env!("CARGO_MANIFEST_DIR");

    /// Up to `most` words of the family's libFuzzer dictionary, with a few other bytes among them.
    fn words(family: &str, most: usize) -> impl Strategy<Value = Vec<u8>> + use<> {
        let unquote = |line: &str| {
            let mut parts = line.strip_prefix('"')?.strip_suffix('"')?.split("\\x");
            let mut word = parts.next()?.as_bytes().to_vec();
            for (digits, rest) in parts.map(|part| part.split_at(2)) {
                word.push(u8::from_str_radix(digits, 16).unwrap());
                word.extend(rest.bytes());
            }
            Some(word)
        };
        let dictionary = fs::read_to_string(format!("{CRATE}/fuzz/words/{family}.dict")).unwrap();
        let word = prop_oneof![
            8 => select(dictionary.lines().filter_map(unquote).collect::<Vec<_>>()),
            2 => "[ \n0-9:=(),/你]{0,4}".prop_map(String::into_bytes),
            1 => prop::collection::vec(any::<u8>(), 0..4),
        ];
        prop::collection::vec(word, 0..=most).prop_map(|words| words.concat())
    }

    /// With up to three bytes changed, and sometimes cut short.
    fn damaged(whole: impl Strategy<Value = Vec<u8>>) -> impl Strategy<Value = Vec<u8>> {
        let hits = prop::collection::vec(any::<(Index, u8)>(), 0..4);
        (whole, hits, prop::option::weighted(0.2, any::<Index>())).prop_map(|(mut bytes, hits, cut)| {
            if !bytes.is_empty() {
                hits.into_iter().for_each(|(place, byte)| *place.get_mut(&mut bytes) = byte);
                bytes.truncate(cut.map_or(usize::MAX, |cut| cut.index(bytes.len())));
            }
            bytes
        })
    }

    fn recorded_replies() -> impl Strategy<Value = Vec<u8>> {
        let files = fs::read_dir(Path::new(CRATE).join("helper/frames")).unwrap();
        let mut paths: Vec<_> = files.map(|file| file.unwrap().path()).collect();
        paths.retain(|path| path.extension() == Some("bin".as_ref()));
        paths.sort();
        select(paths.iter().map(|path| fs::read(path).unwrap()).collect::<Vec<_>>())
    }

    proptest! {
        #![proptest_config(Config { cases: 2000, ..seeded() })]

        #[test]
        fn adb(bytes in prop_oneof![words("adb", 12), damaged(words("adb", 4))]) {
            super::adb(&bytes);
        }

        #[test]
        fn helper(bytes in prop_oneof![damaged(recorded_replies()), words("helper", 8)]) {
            super::helper(&bytes);
        }

        #[test]
        fn tree(body in prop_oneof![words("tree", 8), damaged(words("tree", 4))]) {
            super::tree(&[b"<hierarchy>", &body[..], b"</hierarchy>"].concat());
        }

        #[test]
        fn frame(bytes in prop_oneof![words("frame", 3), damaged(words("frame", 2))]) {
            super::frame(&bytes);
        }

        #[test]
        fn output(bytes in words("output", 40)) {
            super::output(&bytes);
        }
    }
}
