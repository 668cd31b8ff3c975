//! See [`crate::fuzz`].

use super::capture::default_panel;
use super::dumper::{Attempt, judge};
use super::state::State;
use crate::adb::Output;
use crate::apps::is_package;

pub(crate) fn check(output: &Output) {
    let text = output.text();
    if let Ok(State { display, foreground, mut covers, .. }) = State::parse(&text) {
        assert!(display.rotation < 4 && display.bounds().area() > 0);
        assert!(foreground.is_none_or(|app| is_package(&app.package)));
        let mut windows = Vec::new();
        covers.place_keyboard(&text, display.bounds());
        covers.lay_over(&mut windows, display.bounds());
        assert!(
            windows.iter().all(|window| window.bounds.intersection(&display.bounds()) == Some(window.bounds))
        );
    }
    assert!(default_panel(&text).is_none_or(|panel| text.contains(&panel.to_string())));
    assert!(!matches!(judge(output), Attempt::Final(Ok(windows)) if windows.is_empty()));
}
