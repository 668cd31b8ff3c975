//! See [`crate::fuzz`].

use super::{Frame, from_frame, from_jpeg, is_within_limits};
use crate::fuzz::block_on;
use crate::{Display, ErrorKind, Picture, PictureRequest};

/// Small, so that the time goes to the parsers and not to the encoder.
const SIDE: u32 = 8;

/// What `screencap` wrote, through gzip or not.
pub fn frame(bytes: &[u8]) {
    let Ok(frame) = Frame::parse(Frame::inflate(bytes).unwrap_or_else(|_| bytes.to_vec())) else { return };
    assert!(!frame.pixels().is_empty());
    assert_eq!(frame.pixels().len(), frame.width as usize * frame.height as usize * 4, "whole or refused");
    let display = Display { width: 1080, height: 2400, rotation: 0, awake: true, locked: false };
    if let Ok(picture) = from_frame(&frame, display, &request()) {
        assert!(is_within_limits(&picture) && picture.width.max(picture.height) <= SIDE);
    }
}

/// For a picture as the helper gave it.
pub(crate) fn check_jpeg(taken: Picture) {
    match block_on(from_jpeg(taken, &request())) {
        Ok(picture) => assert!(picture.as_ref().is_none_or(is_within_limits)),
        // A panic on the decoder's thread would be of another kind.
        Err(error) => assert_eq!(error.kind, ErrorKind::Unreadable),
    }
}

fn request() -> PictureRequest {
    PictureRequest { max_side: SIDE, ..PictureRequest::default() }
}
