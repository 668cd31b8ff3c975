//! A scaled picture in memory, and its JPEG form.

use std::convert::Infallible;

use embedded_graphics::pixelcolor::Rgb888;
use embedded_graphics::prelude::{DrawTarget, OriginDimensions, Pixel, RgbColor, Size};
use jpeg_encoder::{ColorType, Encoder};
use zune_jpeg::JpegDecoder;
use zune_jpeg::zune_core::bytestream::ZCursor;
use zune_jpeg::zune_core::colorspace::ColorSpace;
use zune_jpeg::zune_core::options::DecoderOptions;

use super::{MAX_BYTES, MAX_SIDE, QUALITY, unusable};
use crate::Result;

/// No side is longer than [`MAX_SIDE`].
pub struct Canvas {
    pub width: u32,
    pub height: u32,
    /// Red, green, blue and a byte that is ignored.
    pub pixels: Vec<u8>,
}

/// Tried in turn until the picture is small enough. The last is enough for pure noise.
const QUALITIES: [u8; 5] = [QUALITY, 50, 25, 10, 3];

impl Canvas {
    pub(super) fn decode(jpeg: &[u8]) -> Result<Self> {
        Self::decode_up_to(jpeg, MAX_SIDE)
    }

    /// For a canvas that is only scaled, and so may be larger.
    pub(super) fn decode_up_to(jpeg: &[u8], side: u32) -> Result<Self> {
        let options = DecoderOptions::default().jpeg_set_out_colorspace(ColorSpace::RGBA);
        let options = options.set_max_width(side as usize).set_max_height(side as usize);
        let mut decoder = JpegDecoder::new_with_options(ZCursor::new(jpeg), options);
        let pixels = decoder.decode().map_err(unusable)?;
        match decoder.dimensions() {
            Some((width, height)) if !pixels.is_empty() && pixels.len() == width * height * 4 => {
                Ok(Self { width: width as u32, height: height as u32, pixels })
            }
            _ => Err(unusable("it is not a colour JPEG")),
        }
    }

    pub(super) fn encode(&self) -> Result<Vec<u8>> {
        for quality in QUALITIES {
            let mut jpeg = Vec::new();
            let encoder = Encoder::new(&mut jpeg, quality);
            encoder
                .encode(&self.pixels, self.width as u16, self.height as u16, ColorType::Rgba)
                .map_err(unusable)?;
            if jpeg.len() <= MAX_BYTES {
                return Ok(jpeg);
            }
        }
        Err(unusable("it does not compress"))
    }
}

impl OriginDimensions for Canvas {
    fn size(&self) -> Size {
        Size::new(self.width, self.height)
    }
}

impl DrawTarget for Canvas {
    type Color = Rgb888;
    type Error = Infallible;

    fn draw_iter<I: IntoIterator<Item = Pixel<Rgb888>>>(&mut self, pixels: I) -> Result<(), Infallible> {
        for Pixel(point, colour) in pixels {
            if let Ok((x, y)) = <(u32, u32)>::try_from(point)
                && x < self.width
                && y < self.height
            {
                let start = (y * self.width + x) as usize * 4;
                self.pixels[start..start + 3].copy_from_slice(&[colour.r(), colour.g(), colour.b()]);
            }
        }
        Ok(())
    }
}
