//! Requests, as `docs/helper-protocol.md` lays them out.

use std::time::Duration;

use bytes::BufMut;

use super::events::{KeyEvent, Motion};
use crate::Rect;

/// It may hold typed text, so it cannot be printed.
pub(super) struct Request {
    pub(super) operation: Operation,
    /// How long the helper is asked to take over it.
    pub(super) lasts: Duration,
    body: Vec<u8>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Operation {
    Display = 1,
    Foreground,
    Tree,
    Picture,
    Wait,
    Touch,
    Keys,
    Field,
    SetText,
    Type,
    Clipboard,
    SetClipboard,
    Labels,
    SetProgress,
}

pub(super) const MAX_FRAME: usize = 16 << 20;

impl Operation {
    /// Whether it takes as long as the screen is large.
    pub(super) fn walks(self) -> bool {
        matches!(self, Self::Tree | Self::Field)
    }

    /// Whether the helper's complaint about it could repeat typed text.
    pub(super) fn carries_text(self) -> bool {
        matches!(self, Self::SetText | Self::Type | Self::SetClipboard)
    }
}

impl Request {
    /// For an operation that takes nothing.
    pub(super) fn new(operation: Operation) -> Self {
        Self { operation, lasts: Duration::ZERO, body: Vec::new() }
    }

    pub(super) fn picture(crop: Option<Rect>, longest_side: u32, quality: u8) -> Self {
        let mut request = Self::new(Operation::Picture);
        request.put_rect(crop.unwrap_or_default());
        request.body.put_u32(longest_side);
        request.body.put_u8(quality);
        request
    }

    pub(super) fn wait(counter: u64, timeout: Duration) -> Self {
        let timeout = milliseconds(timeout);
        let mut request = Self::timed(Operation::Wait, timeout);
        request.body.put_u64(counter);
        request.body.put_u32(timeout);
        request
    }

    pub(super) fn touch(motions: &[Motion]) -> Self {
        let mut request = Self::timed(Operation::Touch, motions.last().map_or(0, |motion| motion.time));
        request.body.put_u8(true.into());
        request.put_length(motions.len());
        for Motion { time, action, pointers } in motions {
            request.body.put_u32(*time);
            request.body.put_u32(*action);
            request.put_length(pointers.len());
            for (id, at) in pointers {
                request.body.put_u8(*id);
                request.body.put_i32(at.x);
                request.body.put_i32(at.y);
            }
        }
        request
    }

    pub(super) fn keys(events: &[KeyEvent], only_awake: bool) -> Self {
        const NO_MODIFIERS: u32 = 0;

        let mut request = Self::timed(Operation::Keys, events.last().map_or(0, |event| event.time));
        request.body.put_u8(only_awake.into());
        request.put_length(events.len());
        for &KeyEvent { time, action, code, repeat, flags } in events {
            request.body.put_u32(time);
            request.body.put_u8(action);
            request.body.extend([code, repeat, NO_MODIFIERS, flags].map(u32::to_be_bytes).as_flattened());
        }
        request
    }

    pub(super) fn set_text(text: &str, cursor: usize) -> Self {
        let mut request = Self::new(Operation::SetText);
        request.put_string(text);
        request.put_length(cursor);
        request
    }

    pub(super) fn type_keys(text: &str) -> Self {
        let mut request = Self::new(Operation::Type);
        request.body.put_u8(true.into());
        request.put_string(text);
        request
    }

    pub(super) fn set_clipboard(text: &str) -> Self {
        let mut request = Self::new(Operation::SetClipboard);
        request.put_string(text);
        request
    }

    pub(super) fn labels(packages: &[String]) -> Self {
        let mut request = Self::new(Operation::Labels);
        request.put_length(packages.len());
        packages.iter().for_each(|package| request.put_string(package));
        request
    }

    pub(super) fn set_progress(bounds: Rect, value: f32) -> Self {
        let mut request = Self::new(Operation::SetProgress);
        request.body.put_u8(true.into());
        request.put_rect(bounds);
        request.body.put_f32(value);
        request
    }

    /// `None` if it is too large.
    pub(super) fn frame(&self, id: u32) -> Option<Vec<u8>> {
        let length = size_of::<u32>() + size_of::<u8>() + self.body.len();
        let header = [length as u32, id].map(u32::to_be_bytes);
        (length <= MAX_FRAME).then(|| [header.as_flattened(), &[self.operation as u8], &self.body].concat())
    }

    fn timed(operation: Operation, milliseconds: u32) -> Self {
        Self { lasts: Duration::from_millis(milliseconds.into()), ..Self::new(operation) }
    }

    /// A length that does not fit is in a request that is too large to be sent.
    fn put_length(&mut self, length: usize) {
        self.body.put_u32(length as u32);
    }

    fn put_rect(&mut self, Rect { left, top, right, bottom }: Rect) {
        self.body.extend([left, top, right, bottom].map(i32::to_be_bytes).as_flattened());
    }

    fn put_string(&mut self, text: &str) {
        self.put_length(text.len());
        self.body.put_slice(text.as_bytes());
    }
}

pub(super) fn milliseconds(duration: Duration) -> u32 {
    u32::try_from(duration.as_millis()).unwrap_or(u32::MAX)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Point;
    use crate::testing::rect;

    /// `expected` is the operation and the body, in hex.
    #[track_caller]
    fn check(request: Request, expected: &str) {
        let expected = expected.replace(' ', "");
        let found: String = request.frame(7).unwrap().iter().map(|byte| format!("{byte:02x}")).collect();
        assert_eq!(found, format!("{:08x}00000007{expected}", 4 + expected.len() / 2));
    }

    #[test]
    fn follows_the_protocol() {
        check(Request::new(Operation::Tree), "03");
        check(
            Request::picture(Some(rect(1, 2, 3, 4)), 1024, 75),
            "04 00000001 00000002 00000003 00000004 00000400 4b",
        );
        check(Request::wait(9, Duration::MAX), "05 0000000000000009 ffffffff");
        let motion = Motion { time: 16, action: 0x105, pointers: vec![(1, Point { x: -1, y: 2 })] };
        check(Request::touch(&[motion]), "06 01 00000001 00000010 00000105 00000001 01 ffffffff 00000002");
        let key = KeyEvent { time: 1, action: 0, code: 4, repeat: 2, flags: 128 };
        check(Request::keys(&[key], false), "07 00 00000001 00000001 00 00000004 00000002 00000000 00000080");
        check(Request::set_text("é", 1), "09 00000002 c3a9 00000001");
        check(Request::type_keys("a"), "0a 01 00000001 61");
        check(Request::set_clipboard(""), "0c 00000000");
        check(Request::labels(&["a".to_owned()]), "0d 00000001 00000001 61");
        check(
            Request::set_progress(rect(1, 2, 3, 4), 1.0),
            "0e 01 00000001 00000002 00000003 00000004 3f800000",
        );
        assert!(Request::set_clipboard(&"a".repeat(MAX_FRAME)).frame(7).is_none());
    }
}
