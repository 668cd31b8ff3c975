//! From a phone's pixels to a JPEG that any client accepts.

mod canvas;
mod frame;
#[cfg(any(test, feature = "fuzz"))]
pub(crate) mod fuzz;
mod marks;
mod pixels;
mod thumbnail;

pub use canvas::Canvas;
pub(crate) use frame::Frame;
pub use thumbnail::thumbnail;

use crate::timing::compute;
use crate::{Display, Error, Mark, Picture, PictureRequest, Rect, Result};

/// Models scale anything larger down, and some clients refuse it.
const MAX_SIDE: u32 = 1568;
/// What takes 700 KB in base64.
const MAX_BYTES: usize = 700_000 / 4 * 3;
/// Small text stays sharp at this JPEG quality, and a screen takes well under 100 KB.
pub(crate) const QUALITY: u8 = 75;

const BLANK: &str = "The screenshot is blank: the app on screen forbids capture (FLAG_SECURE), or shows only black. \
    The outline from `screen` still works.";

impl PictureRequest {
    pub(crate) fn longest_side(&self) -> u32 {
        self.max_side.clamp(1, MAX_SIDE)
    }

    /// The part of the display that the picture shows.
    fn region(&self, display: &Display) -> Result<Rect> {
        self.crop.unwrap_or(display.bounds()).intersection(&display.bounds()).ok_or_else(off_screen)
    }
}

/// All of the frame, pixel for pixel.
pub(crate) fn exact(frame: &Frame) -> Result<Canvas> {
    frame.scale([0.0, 0.0, frame.width.into(), frame.height.into()], (frame.width, frame.height))
}

/// Makes the picture from `screencap`'s frame.
pub(crate) fn from_frame(frame: &Frame, mut display: Display, request: &PictureRequest) -> Result<Picture> {
    if frame.width.cmp(&frame.height) == display.height.cmp(&display.width) {
        // The screen turned between the two readings.
        (display.width, display.height) = (display.height, display.width);
    }
    if is_blank(frame.pixels(), frame.width, frame.height) {
        return Err(blank(&display));
    }
    let region = request.region(&display)?;
    let (across, down) = scales(frame, &display);
    let margin =
        |pixels: u32, side: u32, scale: f64| ((f64::from(pixels) - f64::from(side) * scale) / 2.0).max(0.0);
    let left = margin(frame.width, display.width, across) + f64::from(region.left) * across;
    let top = margin(frame.height, display.height, down) + f64::from(region.top) * down;
    let (width, height) = (f64::from(region.width()) * across, f64::from(region.height()) * down);
    let size = fit(region, request.longest_side().min(width.max(height).round() as u32));
    let canvas = frame.scale([left, top, width, height], size)?;
    finish(canvas, region, &request.marks, display)
}

/// The frame's pixels to one of the display's, across and down. At another resolution than the panel's, some
/// versions capture the panel, in whose middle Android fits the display without changing its shape.
fn scales(frame: &Frame, display: &Display) -> (f64, f64) {
    /// Resolutions of one shape differ by this much from rounding.
    const SAME_SHAPE: f64 = 1.01;

    let across = f64::from(frame.width) / f64::from(display.width);
    let down = f64::from(frame.height) / f64::from(display.height);
    let least = across.min(down);
    if across.max(down) < least * SAME_SHAPE { (across, down) } else { (least, least) }
}

/// Completes a picture that the phone has cropped and encoded. `None` if it is blank.
pub(crate) async fn from_jpeg(picture: Picture, request: &PictureRequest) -> Result<Option<Picture>> {
    /// Flat black takes a byte for 64 pixels. This leaves room for lit system bars, and for the headers.
    const fn most_if_blank(pixels: usize) -> usize {
        pixels / 32 + 2048
    }

    let is_final = request.marks.is_empty() && is_within_limits(&picture);
    if is_final && picture.jpeg.len() > most_if_blank(picture.width as usize * picture.height as usize) {
        return Ok(Some(picture));
    }
    let request = request.clone();
    compute(move || {
        let canvas = Canvas::decode(&picture.jpeg)?;
        if is_blank(&canvas.pixels, canvas.width, canvas.height) {
            return Ok(None);
        }
        if is_final {
            return Ok(Some(picture));
        }
        finish(canvas, request.region(&picture.display)?, &request.marks, picture.display).map(Some)
    })
    .await
}

fn is_within_limits(Picture { jpeg, width, height, .. }: &Picture) -> bool {
    jpeg.len() <= MAX_BYTES && [width, height].into_iter().all(|side| (1..=MAX_SIDE).contains(side))
}

/// Draws the marks on a canvas that shows `region`, and encodes it.
fn finish(mut canvas: Canvas, region: Rect, marks: &[Mark], display: Display) -> Result<Picture> {
    marks::draw(&mut canvas, region, marks);
    Ok(Picture { jpeg: canvas.encode()?, width: canvas.width, height: canvas.height, display })
}

/// Whether four-byte pixels are black everywhere but where system bars can be, as in a forbidden capture.
fn is_blank(pixels: &[u8], width: u32, height: u32) -> bool {
    /// Allows for JPEG's rounding. Dark themes, unless truly black, start at about 18.
    const BLACK: u8 = 3;
    /// The tallest bars, around a camera or with three buttons, take 7.5% of a side.
    const BAR_PERCENT: usize = 8;

    let (width, height) = (width as usize, height as usize);
    let top = height * BAR_PERCENT / 100;
    let side = if width > height { width * BAR_PERCENT / 100 } else { 0 };
    let mut rows = pixels.as_chunks::<4>().0.chunks_exact(width).skip(top).take(height - 2 * top);
    rows.all(|row| {
        row[side..width - side].iter().all(|&[red, green, blue, _]| red.max(green).max(blue) <= BLACK)
    })
}

/// Why a capture was empty or black.
pub(crate) fn blank(display: &Display) -> Error {
    if !display.awake {
        return Error::asleep();
    }
    Error::unreadable(BLANK)
}

impl Error {
    pub fn is_blank_picture(&self) -> bool {
        self.message == BLANK
    }
}

pub(crate) fn off_screen() -> Error {
    Error::failed(
        "The area to capture is not on the screen. Scroll it into view, or capture the whole screen.",
    )
}

fn unusable(reason: impl std::fmt::Display) -> Error {
    Error::unreadable(format!(
        "The phone's screenshot cannot be used ({reason}). Try again, or read the outline from `screen`."
    ))
}

/// The region's size with its longest side at most `longest`, and the other rounded to the nearest pixel.
fn fit(region: Rect, longest: u32) -> (u32, u32) {
    let native = u64::from(region.width().max(region.height()));
    let longest = native.min(longest.into());
    let scale = |side: u32| ((u64::from(side) * longest + native / 2) / native).max(1) as u32;
    (scale(region.width()), scale(region.height()))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::ErrorKind;
    use crate::testing::rect;

    const DISPLAY: Display = Display { width: 270, height: 600, rotation: 0, awake: true, locked: false };

    fn frame(width: u32, height: u32, mut shade: impl FnMut(u32, u32) -> u8) -> Frame {
        let mut bytes = [width, height, 1].map(u32::to_le_bytes).concat();
        for (x, y) in (0..height).flat_map(|y| (0..width).map(move |x| (x, y))) {
            bytes.extend([shade(x, y), shade(x, y), shade(x, y), 255]);
        }
        Frame::parse(bytes).unwrap()
    }

    #[track_caller]
    fn check(
        frame: &Frame,
        display: Display,
        max_side: u32,
        crop: Option<Rect>,
        expected: Result<(u32, u32), ErrorKind>,
    ) {
        let picture = from_frame(frame, display, &PictureRequest { max_side, crop, marks: Vec::new() });
        let size = picture.map_err(|error| error.kind).map(|picture| {
            let canvas = Canvas::decode(&picture.jpeg).unwrap();
            assert_eq!((canvas.width, canvas.height), (picture.width, picture.height));
            assert!(picture.jpeg.len() <= MAX_BYTES);
            (picture.width, picture.height)
        });
        assert_eq!(size, expected);
    }

    #[test]
    fn sizes() {
        let grey = frame(270, 600, |_, _| 128);
        check(&grey, DISPLAY, 257, None, Ok((116, 257)));
        check(&grey, DISPLAY, 5000, None, Ok((270, 600)));
        check(&grey, DISPLAY, 0, None, Ok((1, 1)));
        check(&grey, DISPLAY, 1024, Some(rect(200, -50, 400, 30)), Ok((70, 30)));
        check(&grey, DISPLAY, 1024, Some(rect(300, 0, 400, 30)), Err(ErrorKind::Failed));
        check(&grey, Display { width: 600, height: 270, ..DISPLAY }, 300, None, Ok((135, 300)));
        check(
            &grey,
            Display { width: 189, height: 421, ..DISPLAY },
            1024,
            Some(rect(1, 1, 189, 421)),
            Ok((188, 420)),
        );
        check(&grey, Display { width: 540, height: 1200, ..DISPLAY }, 1024, None, Ok((270, 600)));
    }

    #[test]
    fn the_bands_around_a_display_of_another_shape_are_left_out() {
        let panel = frame(270, 600, |_, y| if (60..540).contains(&y) { 200 } else { 0 });
        let request = PictureRequest { max_side: 1024, ..PictureRequest::default() };
        let picture = from_frame(&panel, Display { width: 135, height: 240, ..DISPLAY }, &request).unwrap();
        assert_eq!((picture.width, picture.height), (135, 240));
        let pixels = Canvas::decode(&picture.jpeg).unwrap().pixels;
        assert!(pixels.as_chunks::<4>().0.iter().all(|[red, ..]| *red > 100));
    }

    #[test]
    fn noise_stays_under_the_caps() {
        let mut state = 1_u32;
        let noise = frame(1570, 1570, |_, _| {
            state = state.wrapping_mul(1_664_525).wrapping_add(1_013_904_223);
            if state >> 31 == 0 { 0 } else { 255 }
        });
        check(&noise, Display { width: 1570, height: 1570, ..DISPLAY }, 9999, None, Ok((1568, 1568)));
    }

    #[test]
    fn black_is_explained_and_dark_is_not_black() {
        let bars = frame(270, 600, |_, y| if (40..560).contains(&y) { 0 } else { 255 });
        check(&bars, DISPLAY, 100, None, Err(ErrorKind::Unreadable));
        check(&bars, Display { awake: false, ..DISPLAY }, 100, None, Err(ErrorKind::Asleep));
        check(&frame(270, 600, |_, _| 18), DISPLAY, 100, None, Ok((45, 100)));
        let speck = frame(270, 600, |x, y| if (x, y) == (3, 300) { 40 } else { 0 });
        check(&speck, DISPLAY, 100, None, Ok((45, 100)));
        check(&speck, DISPLAY, 100, Some(rect(100, 100, 120, 120)), Ok((20, 20)));
    }
}
