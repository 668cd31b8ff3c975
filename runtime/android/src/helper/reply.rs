//! The bodies of replies, as `docs/helper-protocol.md` lays them out.

use std::borrow::Cow;
use std::ops::{self, RangeInclusive};

use bytes::{Buf, TryGetError};

use crate::nodes::{self, NodeIntake};
use crate::{Display, Error, Node, NodeFlags, Picture, Range, Rect, Result, Tree, Window, WindowKind};

/// What is still to be read of a body.
pub(super) struct Reply<'a>(pub(super) &'a [u8]);

/// The editable node that has input focus.
#[derive(Debug, PartialEq)]
pub(super) struct Field {
    pub(super) is_password: bool,
    /// Empty while it shows its hint.
    pub(super) text: String,
    /// In UTF-16 units.
    pub(super) selection: Option<ops::Range<usize>>,
}

/// The flags that are not [`NodeFlags`].
const SHOWS_HINT: u32 = 1 << 11;
const HAS_STATE_OR_ERROR: u32 = 1 << 18;
const HAS_RANGE: u32 = 1 << 19;

/// Of a display, as the shell driver reads them too. Sums of coordinates then stay far from overflowing.
const SIDES: RangeInclusive<u32> = 1..=u16::MAX as u32;

/// Nodes share the table's strings, so a small reply could otherwise unfold into a huge tree.
const MAX_TREE_TEXT: usize = 64 << 20;

impl<'a> Reply<'a> {
    pub(super) fn boolean(&mut self) -> Result<bool> {
        Ok(self.byte()? != 0)
    }

    pub(super) fn byte(&mut self) -> Result<u8> {
        self.number(Buf::try_get_u8)
    }

    pub(super) fn counter(&mut self) -> Result<u64> {
        self.number(Buf::try_get_u64)
    }

    pub(super) fn string(&mut self) -> Result<String> {
        self.text().map(Cow::into_owned)
    }

    pub(super) fn strings(&mut self) -> Result<Vec<String>> {
        self.list(Self::string)
    }

    pub(super) fn display(&mut self) -> Result<Display> {
        let (width, height) = (self.unsigned()?, self.unsigned()?);
        if !SIDES.contains(&width) || !SIDES.contains(&height) {
            return Err(malformed());
        }
        let rotation = self.byte()? % 4;
        Ok(Display { width, height, rotation, awake: self.boolean()?, locked: self.boolean()? })
    }

    /// Its JPEG is empty if Android gave no picture.
    pub(super) fn picture(&mut self) -> Result<Picture> {
        let (display, width, height) = (self.display()?, self.unsigned()?, self.unsigned()?);
        Ok(Picture { jpeg: self.bytes()?.to_vec(), width, height, display })
    }

    /// Whether the phone is awake, and the field if there is one.
    pub(super) fn field(&mut self) -> Result<(bool, Option<Field>)> {
        let (awake, found) = (self.boolean()?, self.boolean()?);
        if !found {
            return Ok((awake, None));
        }
        let (flags, text) = (u32::from(self.number(Buf::try_get_u16)?), self.string()?);
        let (start, end) = (self.index()?, self.index()?);
        let field = Field {
            is_password: flags & NodeFlags::PASSWORD.bits() != 0,
            text: if flags & SHOWS_HINT == 0 { text } else { String::new() },
            // A selection made backwards starts after it ends.
            selection: start.zip(end).map(|(start, end)| start.min(end) as usize..start.max(end) as usize),
        };
        Ok((awake, Some(field)))
    }

    /// Its version is the helper's own counter.
    pub(super) fn tree(&mut self) -> Result<Tree> {
        let (version, display) = (self.counter()?, self.display()?);
        let mut table = Table { strings: self.list(Self::text)?, allowance: MAX_TREE_TEXT };
        let mut intake = NodeIntake::default();
        let windows = self.list(|reply| reply.window(&mut table, &mut intake))?;
        let foreground = nodes::foreground(&windows);
        let frozen = self.boolean()?.then_some(self.string()?);
        Ok(Tree { display, foreground, windows, toasts: self.strings()?, version, settled: false, frozen })
    }

    fn window(&mut self, table: &mut Table, intake: &mut NodeIntake) -> Result<Window> {
        intake.begin_window()?;
        // The numbers are `AccessibilityWindowInfo`'s.
        let kind = match self.byte()? {
            1 => WindowKind::Application,
            2 => WindowKind::Keyboard,
            4 | 6 => WindowKind::Overlay,
            _ => WindowKind::System,
        };
        let (active, bounds) = (self.boolean()?, self.rect()?);
        let (package, title) = (table.take(self.unsigned()?)?, table.take(self.unsigned()?)?);
        let mut window = Window { kind, package, title, bounds, active, nodes: Vec::new() };
        for _ in 0..self.unsigned()? {
            intake.add(&mut window, self.node(table)?)?;
        }
        Ok(window)
    }

    fn node(&mut self, table: &mut Table) -> Result<Node> {
        let (parent, bits, bounds) = (self.index()?, self.unsigned()?, self.rect()?);
        let drawing_order = self.unsigned()?;
        let mut next = || table.take(self.unsigned()?);
        let (class, id, mut text, description, mut hint) = (next()?, next()?, next()?, next()?, next()?);
        let (state, error) =
            if bits & HAS_STATE_OR_ERROR == 0 { Default::default() } else { (next()?, next()?) };
        let range = if bits & HAS_RANGE == 0 { None } else { self.range()? };
        if bits & SHOWS_HINT != 0 {
            let shown = std::mem::take(&mut text);
            hint = if hint.is_empty() { shown } else { hint };
        }
        Ok(Node {
            parent,
            class,
            id,
            text,
            description,
            hint,
            bounds,
            flags: NodeFlags::from_bits_truncate(bits),
            drawing_order,
            state,
            error,
            range,
        })
    }

    /// Android allows a range with no ends, which says nothing.
    fn range(&mut self) -> Result<Option<Range>> {
        let mut next = || self.number(Buf::try_get_f32);
        let (min, max, value) = (next()?, next()?, next()?);
        let range = Range { min, max, value, is_whole: self.boolean()? };
        Ok([min, max, value].into_iter().all(f32::is_finite).then_some(range))
    }

    fn rect(&mut self) -> Result<Rect> {
        let mut next = || self.number(Buf::try_get_i32);
        Ok(Rect { left: next()?, top: next()?, right: next()?, bottom: next()? })
    }

    /// Grows as items are read, since the count may be wrong.
    fn list<T>(&mut self, mut item: impl FnMut(&mut Self) -> Result<T>) -> Result<Vec<T>> {
        (0..self.unsigned()?).map(|_| item(self)).collect()
    }

    fn text(&mut self) -> Result<Cow<'a, str>> {
        self.bytes().map(String::from_utf8_lossy)
    }

    fn bytes(&mut self) -> Result<&'a [u8]> {
        let length = self.unsigned()? as usize;
        self.0.split_off(..length).ok_or_else(malformed)
    }

    /// Negative means none.
    fn index(&mut self) -> Result<Option<u32>> {
        Ok(self.number(Buf::try_get_i32)?.try_into().ok())
    }

    fn unsigned(&mut self) -> Result<u32> {
        self.number(Buf::try_get_u32)
    }

    fn number<T>(&mut self, read: impl FnOnce(&mut &'a [u8]) -> Result<T, TryGetError>) -> Result<T> {
        read(&mut self.0).map_err(|_| malformed())
    }
}

struct Table<'a> {
    strings: Vec<Cow<'a, str>>,
    allowance: usize,
}

impl Table<'_> {
    fn take(&mut self, place: u32) -> Result<String> {
        let string: &str = self.strings.get(place as usize).ok_or_else(malformed)?;
        self.allowance = self.allowance.checked_sub(string.len()).ok_or_else(nodes::too_large)?;
        Ok(string.to_owned())
    }
}

fn malformed() -> Error {
    Error::failed("The helper's reply is malformed. Please report this.")
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::rect;

    fn words(numbers: &[i32]) -> Vec<u8> {
        numbers.iter().flat_map(|number| number.to_be_bytes()).collect()
    }

    fn string(text: &str) -> Vec<u8> {
        [words(&[text.len() as i32]), text.into()].concat()
    }

    /// One window with a root and one child, which has these flags and the text "Search".
    fn tree(flags: u32) -> Vec<u8> {
        let node = |parent, flags: u32, text| {
            [words(&[parent]), flags.to_be_bytes().into(), words(&[1, 2, 3, 4, 5, 0, 0, text, 0, 0])].concat()
        };
        let head = [
            words(&[0, 9, 720, 1600]),
            vec![1, 1, 0],
            words(&[3]),
            string(""),
            string("a.b"),
            string("Search"),
        ];
        let window =
            [words(&[1]), vec![1, 1], words(&[0, 0, 720, 1600, 1, 0, 2]), node(-1, 0, 0), node(0, flags, 2)];
        [head.concat(), window.concat(), vec![0], string(""), words(&[1]), string("Saved")].concat()
    }

    #[track_caller]
    fn check(flags: u32, text: &str, hint: &str) {
        let tree = Reply(&tree(flags)).tree().unwrap();
        assert_eq!(
            tree.display,
            Display { width: 720, height: 1600, rotation: 1, awake: true, locked: false }
        );
        assert_eq!(
            (tree.version, &tree.foreground.unwrap().package[..], &tree.toasts[0][..]),
            (9, "a.b", "Saved")
        );
        let node = &tree.windows[0].nodes[1];
        assert_eq!((node.parent, node.bounds), (Some(0), rect(1, 2, 3, 4)));
        assert_eq!((&node.text[..], &node.hint[..]), (text, hint));
    }

    #[test]
    fn hints_and_passwords_are_not_text() {
        check(0, "Search", "");
        check(SHOWS_HINT, "", "Search");
        check(NodeFlags::PASSWORD.bits(), "", "");
    }

    #[test]
    fn reads_the_parts_that_few_nodes_have() {
        let read = |max: f32| {
            let flags = (HAS_STATE_OR_ERROR | HAS_RANGE | NodeFlags::ADJUSTABLE.bits()) as i32;
            let numbers = [0.0, max, 4.0].map(f32::to_be_bytes).concat();
            let body = [words(&[-1, flags, 1, 2, 3, 4, 7, 0, 0, 0, 0, 0, 1, 2]), numbers, vec![1]].concat();
            let mut table = Table { strings: ["", "40%", "Too low"].map(Cow::from).into(), allowance: 99 };
            Reply(&body).node(&mut table).unwrap()
        };
        let node = read(10.0);
        assert_eq!((node.flags, node.drawing_order), (NodeFlags::ADJUSTABLE, 7));
        assert_eq!((&node.state[..], &node.error[..]), ("40%", "Too low"));
        assert_eq!(node.range, Some(Range { min: 0.0, max: 10.0, value: 4.0, is_whole: true }));
        assert_eq!(read(f32::INFINITY).range, None);
    }

    #[test]
    fn a_backward_selection_is_put_in_order() {
        let body = [vec![1, 1, 0, 0], string("abc"), words(&[2, 1])].concat();
        let field = Field { is_password: false, text: "abc".to_owned(), selection: Some(1..2) };
        assert_eq!(Reply(&body).field(), Ok((true, Some(field))));
    }

    #[test]
    fn no_display_is_empty_or_vast() {
        let is_read = |width| Reply(&[words(&[width, 1600]), vec![0, 1, 0]].concat()).display().is_ok();
        assert_eq!([0, 1, 65_535, 65_536, -1].map(is_read), [false, true, true, false, false]);
    }

    #[test]
    fn too_many_windows_are_refused() {
        let head = [words(&[0, 9, 720, 1600]), vec![1, 1, 0], words(&[1]), string(""), words(&[2000])];
        let body = [head.concat(), vec![0; 30 * 2000], words(&[0])].concat();
        assert_eq!(Reply(&body).tree(), Err(nodes::too_large()));
    }
}
