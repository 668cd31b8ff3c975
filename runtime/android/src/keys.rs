//! Android key codes, and what key presses can do to a text field.

use std::iter::repeat_n;

use crate::{Error, Result};

pub(crate) const POWER: u32 = 26;
pub(crate) const A: u32 = 29;
pub(crate) const DELETE: u32 = 67;
pub(crate) const FORWARD_DELETE: u32 = 112;
pub(crate) const CONTROL: u32 = 113;
pub(crate) const SLEEP: u32 = 223;
pub(crate) const WAKE_UP: u32 = 224;

/// Key presses in one request. A busy app takes about 15 ms over each, and a request has 7 s.
pub(crate) const BATCH: usize = 200;

/// Erasing more than this key by key would take over a minute.
const MAX_ERASED: u32 = 2500;

/// Whether Android's virtual keyboard has a key for every character.
pub(crate) fn can_type(text: &str) -> bool {
    text.bytes().all(|byte| matches!(byte, b' '..=b'~' | b'\n' | b'\t'))
}

/// The presses that empty a field wherever its cursor is. The End key would not do: it stops at a line's end.
pub(crate) fn erasing(characters: u32) -> Result<Vec<u32>> {
    if characters > MAX_ERASED {
        return Err(Error::unsupported(format!(
            "The field holds more than {MAX_ERASED} characters, too many to erase key by key. Clear it with \
             the app's own controls."
        )));
    }
    Ok([DELETE, FORWARD_DELETE].into_iter().flat_map(|key| repeat_n(key, characters as usize)).collect())
}

/// Cuts text into pieces of at most [`BATCH`] characters.
pub(crate) fn batches(mut text: &str) -> impl Iterator<Item = &str> {
    std::iter::from_fn(move || {
        let end = text.char_indices().nth(BATCH).map_or(text.len(), |(place, _)| place);
        let (batch, rest) = text.split_at(end);
        text = rest;
        (!batch.is_empty()).then_some(batch)
    })
}
