//! A small copy of a stored picture.

use super::{Canvas, Frame, fit};
use crate::Rect;

/// Takes a 24-megapixel photo, whose pixels need about 100 MB for a moment.
const LARGEST_SIDE: u32 = 6000;

/// `None` unless it is a JPEG of up to 6,000 px.
pub fn thumbnail(jpeg: &[u8], longest_side: u32) -> Option<Vec<u8>> {
    let canvas = Canvas::decode_up_to(jpeg, LARGEST_SIDE).ok()?;
    let whole =
        Rect { left: 0, top: 0, right: canvas.width.cast_signed(), bottom: canvas.height.cast_signed() };
    let part = [0, 0, canvas.width, canvas.height].map(f64::from);
    Frame::from(canvas).scale(part, fit(whole, longest_side)).ok()?.encode().ok()
}
