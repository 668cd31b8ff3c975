//! Outlines of real screens.

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};

use quick_xml::events::Event;
use serde_json::json;
use tapgate_shared::text::{is_blank, quoted};

use crate::support::assert_mentions;
use crate::support::rig::{RigPhone, on_rig, rig_home, shared};

/// A quarter of what mobile-mcp takes for the same screens.
const MOST_MEAN_BYTES: usize = 861;

/// How many labels of a capture cannot be seen, model-labelled from its screenshot or else from its bounds.
const COVERED: [(&str, usize); 7] = [
    ("screens/amazon-very-large", 1),         // a sliver at the page's edge
    ("screens/chrome-omnibox-keyboard", 16),  // the page under the suggestions
    ("screens/compose-map", 5),               // markers under a bar, and a field under its twin
    ("screens/lightning-results-webview", 2), // headings for screen readers, two pixels wide
    ("traces/chrome-help-webview/03", 1),     // a collapsed button under its twin
    ("traces/youtube/03", 3),                 // rows under the tabs
    ("traces/youtube/04", 1),
];

#[test]
#[ignore = "needs ../shared"]
fn outlines_miss_no_label_that_can_be_seen_and_are_short() {
    on_rig(&[], || {
        let (home, phone, corpus) = (rig_home("shell"), RigPhone::reset(1), shared().unwrap().join("corpus"));
        let mut client = home.client();
        let (mut sizes, mut missed) = (Vec::new(), Vec::new());
        for capture in captures(&corpus) {
            let name = capture.strip_prefix(&corpus).unwrap().with_extension("").to_str().unwrap().to_owned();
            phone.show(&name);
            // The rig gives every focused field a keyboard, which the capture need not have had.
            if phone.state()["keyboard"] == true {
                phone.adb(&["shell", "input keyevent BACK"]);
            }
            let outline = client.succeeds("screen", json!({}));
            let labels = visible_labels(&fs::read_to_string(&capture).unwrap());
            if labels.is_empty() {
                assert_mentions(&outline, &["screenshot"]);
            }
            let is_shown = |label: &String| outline.contains(quoted(label).trim_matches('"'));
            let lost: BTreeSet<String> = labels.into_iter().filter(|label| !is_shown(label)).collect();
            if lost.len() > COVERED.iter().find(|covered| covered.0 == name).map_or(0, |covered| covered.1) {
                missed.push((name, lost));
            }
            sizes.push(outline.len());
        }
        assert_eq!(missed, []);
        let mean = sizes.iter().sum::<usize>().div_ceil(sizes.len());
        assert!(mean <= MOST_MEAN_BYTES, "{mean} bytes");
    });
}

pub fn captures(folder: &Path) -> Vec<PathBuf> {
    let paths = fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path());
    let files = paths.flat_map(|path| if path.is_dir() { captures(&path) } else { vec![path] });
    files.filter(|path| path.extension() == Some("xml".as_ref())).collect()
}

/// The text and description of each node that takes up room, read without tapgate's parser.
fn visible_labels(xml: &str) -> Vec<String> {
    let mut reader = quick_xml::Reader::from_str(xml);
    let mut labels = Vec::new();
    loop {
        let node = match reader.read_event().unwrap() {
            Event::Start(node) | Event::Empty(node) => node,
            Event::Eof => return labels,
            _ => continue,
        };
        let value = |name: &str| {
            let found = node.try_get_attribute(name).unwrap();
            found.map_or_else(String::new, |found| {
                quick_xml::escape::unescape(&found.value).unwrap().trim().into()
            })
        };
        let edges: Vec<i32> =
            value("bounds").split(['[', ',', ']']).filter_map(|edge| edge.parse().ok()).collect();
        if matches!(edges[..], [left, top, right, bottom] if left < right && top < bottom) {
            labels
                .extend([value("text"), value("content-desc")].into_iter().filter(|label| !is_blank(label)));
        }
    }
}
