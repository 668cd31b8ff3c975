//! The raw output of `screencap`: width, height, format, from Android 8.1 a colour space, then packed rows.

use std::io::Read;

use fast_image_resize::images::{Image, ImageRef};
use fast_image_resize::{FilterType, PixelType, ResizeAlg, ResizeOptions, Resizer};
use flate2::read::GzDecoder;

use super::{Canvas, unusable};
use crate::Result;
use crate::adb::MAX_OUTPUT;

/// Four bytes a pixel. The usual formats stay in the buffer that they arrived in.
pub(crate) struct Frame {
    pub(super) width: u32,
    pub(super) height: u32,
    bytes: Vec<u8>,
    start: usize,
    blue_first: bool,
}

const HEADER_SIZES: [usize; 2] = [12, 16];
/// How far to look for the header, past what a vendor's libraries print to stdout.
const MAX_NOISE: usize = 4096;

const RGBA_8888: u32 = 1;
const RGBX_8888: u32 = 2;
const RGB_888: u32 = 3;
const RGB_565: u32 = 4;
const BGRA_8888: u32 = 5;
const RGBA_FP16: u32 = 22;
const RGBA_1010102: u32 = 43;

impl Frame {
    pub(crate) fn parse(bytes: Vec<u8>) -> Result<Self> {
        let found = (0..bytes.len().min(MAX_NOISE)).find_map(|noise| {
            let (header, size) = read_header(&bytes[noise..])?;
            Some((header, noise + size))
        });
        let ([width, height, format], start) =
            found.ok_or_else(|| unusable("it is cut short or in an unknown format"))?;
        let pixels = &bytes[start..];
        let converted = match format {
            RGB_888 => convert(pixels, |colour: [u8; 3]| colour),
            RGB_565 => convert(pixels, |pixel| {
                let pixel = u32::from(u16::from_le_bytes(pixel));
                [(11, 31), (5, 63), (0, 31)].map(|(shift, full)| ((pixel >> shift & full) * 255 / full) as u8)
            }),
            RGBA_1010102 => {
                convert(pixels, |pixel| [2, 12, 22].map(|shift| (u32::from_le_bytes(pixel) >> shift) as u8))
            }
            RGBA_FP16 => convert(pixels, |pixel: [u8; 8]| {
                [0, 2, 4].map(|at| from_half(u16::from_le_bytes([pixel[at], pixel[at + 1]])))
            }),
            _ => return Ok(Self { width, height, bytes, start, blue_first: format == BGRA_8888 }),
        };
        Ok(Self { width, height, bytes: converted, start: 0, blue_first: false })
    }

    pub(crate) fn inflate(compressed: &[u8]) -> Result<Vec<u8>> {
        let mut bytes = Vec::new();
        GzDecoder::new(compressed).take(MAX_OUTPUT as u64).read_to_end(&mut bytes).map_err(unusable)?;
        Ok(bytes)
    }

    pub(super) fn pixels(&self) -> &[u8] {
        &self.bytes[self.start..]
    }

    /// Scales the part at `[left, top, width, height]`.
    pub(super) fn scale(&self, part: [f64; 4], (width, height): (u32, u32)) -> Result<Canvas> {
        let source =
            ImageRef::new(self.width, self.height, self.pixels(), PixelType::U8x4).map_err(unusable)?;
        let mut scaled = Image::new(width, height, PixelType::U8x4);
        let [left, top, part_width, part_height] = part;
        // Hamming is as cheap as bilinear and keeps text sharper.
        let options =
            ResizeOptions::new().resize_alg(ResizeAlg::Convolution(FilterType::Hamming)).use_alpha(false);
        // Rounding may have put the part's far edges a hair outside the frame.
        let (room_across, room_down) = (f64::from(self.width) - left, f64::from(self.height) - top);
        let options = options.crop(left, top, part_width.min(room_across), part_height.min(room_down));
        Resizer::new().resize(&source, &mut scaled, &options).map_err(unusable)?;
        let mut pixels = scaled.into_vec();
        if self.blue_first {
            pixels.as_chunks_mut::<4>().0.iter_mut().for_each(|pixel| pixel.swap(0, 2));
        }
        Ok(Canvas { width, height, pixels })
    }
}

impl From<Canvas> for Frame {
    fn from(Canvas { width, height, pixels }: Canvas) -> Self {
        Self { width, height, bytes: pixels, start: 0, blue_first: false }
    }
}

/// The width, height and format, and the header's size, if they account for exactly these bytes.
fn read_header(bytes: &[u8]) -> Option<([u32; 3], usize)> {
    let header @ [width, height, format] = bytes.as_chunks().0.first_chunk()?.map(u32::from_le_bytes);
    let pixel_size = match format {
        RGB_565 => 2,
        RGB_888 => 3,
        RGBA_8888 | RGBX_8888 | BGRA_8888 | RGBA_1010102 => 4,
        RGBA_FP16 => 8,
        _ => return None,
    };
    let length = (width as usize).checked_mul(height as usize)?.checked_mul(pixel_size)?;
    let size = bytes.len().checked_sub(length)?;
    (length > 0 && HEADER_SIZES.contains(&size)).then_some((header, size))
}

fn convert<const SIZE: usize>(pixels: &[u8], colour: impl Fn([u8; SIZE]) -> [u8; 3]) -> Vec<u8> {
    let opaque = |[red, green, blue]: [u8; 3]| [red, green, blue, u8::MAX];
    pixels.as_chunks().0.iter().flat_map(|&pixel| opaque(colour(pixel))).collect()
}

/// A half-precision channel, clipped to the range that a JPEG has.
fn from_half(half: u16) -> u8 {
    // Moved into a single-precision float's fields, the exponent is short of the right one by 127 - 15.
    let magnitude = f32::from_bits(u32::from(half & 0x7fff) << 13) * 2_f32.powi(112);
    if half & 0x8000 == 0 { (magnitude * 255.0).round() as u8 } else { 0 }
}

#[cfg(test)]
mod tests {
    use std::io::Write;

    use super::*;

    /// `pixel` is orange in that format.
    #[track_caller]
    fn check(format: u32, pixel: &[u8]) {
        for (noise, header) in
            [("", &[2, 1, format][..]), ("", &[2, 1, format, 1]), ("warning\n", &[2, 1, format, 2])]
        {
            let header = header.iter().flat_map(|word| word.to_le_bytes());
            let frame = Frame::parse(noise.bytes().chain(header).chain(pixel.repeat(2)).collect()).unwrap();
            let canvas = frame.scale([0.0, 0.0, 2.0, 1.0], (1, 1)).unwrap();
            assert!(matches!(canvas.pixels[..], [255, 127..=130, 0, _]), "{:?}", canvas.pixels);
        }
    }

    #[test]
    fn reads_every_format_behind_either_header() {
        check(RGBA_8888, &[255, 128, 0, 255]);
        check(RGBX_8888, &[255, 128, 0, 0]);
        check(RGB_888, &[255, 128, 0]);
        check(RGB_565, &(31_u16 << 11 | 32 << 5).to_le_bytes());
        check(BGRA_8888, &[0, 128, 255, 255]);
        check(RGBA_FP16, &[0x4000_u16, 0x3800, 0xb800, 0x3c00].map(u16::to_le_bytes).concat());
        check(RGBA_1010102, &(1023_u32 | 512 << 10 | 3 << 30).to_le_bytes());
    }

    #[test]
    fn inflates() {
        let mut encoder = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::fast());
        encoder.write_all(b"frame").unwrap();
        let compressed = encoder.finish().unwrap();
        assert_eq!(Frame::inflate(&compressed).unwrap(), b"frame");
        assert!(Frame::inflate(&compressed[..12]).is_err());
    }
}
