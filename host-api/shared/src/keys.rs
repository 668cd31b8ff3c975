//! Android's `KEYCODE_` names, in lower case.

/// Each at the place of its code.
pub fn key_names() -> impl Iterator<Item = &'static str> {
    include_str!("key_names.txt").split_whitespace()
}

pub fn key_name(code: u32) -> Option<&'static str> {
    key_names().nth(code as usize)
}
