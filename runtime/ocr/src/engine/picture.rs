//! Decoded pictures, and the parts of them that the networks take.

use std::io::Cursor;

use fast_image_resize::images::{Image, ImageRef};
use fast_image_resize::{FilterType, PixelType, ResizeAlg, ResizeOptions, Resizer};
use zune_jpeg::JpegDecoder;
use zune_jpeg::zune_core::bytestream::ZCursor;
use zune_jpeg::zune_core::colorspace::ColorSpace;
use zune_jpeg::zune_core::options::DecoderOptions;

use super::rect::Rect;
use crate::{Error, check_length};

/// Twice the side of a 4K screen.
const MAX_SIDE: usize = 8192;
/// How far a colour may be off, of 255, and count as the same. Text this faint can hardly be seen.
const NOISE: u8 = 12;

/// Red, green, blue and a byte that means nothing.
pub(super) type Pixel = [u8; 4];

pub(super) struct Picture {
    pub(super) width: usize,
    pub(super) height: usize,
    bytes: Vec<u8>,
}

impl Picture {
    pub(super) fn decode(file: &[u8]) -> Result<Self, Error> {
        check_length(file)?;
        match file {
            [0xff, 0xd8, ..] => Self::from_jpeg(file),
            [0x89, b'P', b'N', b'G', ..] => Self::from_png(file),
            _ => Err(unusable("it is neither a JPEG nor a PNG")),
        }
    }

    fn from_jpeg(file: &[u8]) -> Result<Self, Error> {
        let options = DecoderOptions::default().jpeg_set_out_colorspace(ColorSpace::RGBA);
        let options = options.set_max_width(usize::MAX).set_max_height(usize::MAX);
        let mut decoder = JpegDecoder::new_with_options(ZCursor::new(file), options);
        decoder.decode_headers().map_err(unusable)?;
        let (width, height) = decoder.dimensions().unwrap_or_default();
        check_size(width, height)?;
        Self::from_samples(width, height, decoder.decode().map_err(unusable)?)
    }

    fn from_png(file: &[u8]) -> Result<Self, Error> {
        let mut decoder = png::Decoder::new(Cursor::new(file));
        decoder.set_transformations(png::Transformations::normalize_to_color8());
        let header = decoder.read_header_info().map_err(unusable)?;
        let (width, height) = (header.width as usize, header.height as usize);
        check_size(width, height)?;
        let mut reader = decoder.read_info().map_err(unusable)?;
        let mut samples = vec![0; reader.output_buffer_size().unwrap_or_default()];
        reader.next_frame(&mut samples).map_err(unusable)?;
        if let size @ (2 | 4) = reader.output_color_type().0.samples() {
            samples.chunks_exact_mut(size).for_each(lay_on_grey);
        }
        Self::from_samples(width, height, samples)
    }

    /// From one to four samples a pixel.
    pub(super) fn from_samples(width: usize, height: usize, samples: Vec<u8>) -> Result<Self, Error> {
        let bytes = match samples.len() / (width * height) {
            4 => samples,
            3 => samples
                .as_chunks()
                .0
                .iter()
                .map(|&[r, g, b]| [r, g, b, 255])
                .collect::<Vec<_>>()
                .into_flattened(),
            size @ (1 | 2) => {
                samples.chunks_exact(size).flat_map(|grey| [grey[0], grey[0], grey[0], 255]).collect()
            }
            _ => return Err(unusable("its colours are of an unknown kind")),
        };
        Ok(Self { width, height, bytes })
    }

    pub(super) fn bounds(&self) -> Rect {
        Rect::new(0, 0, self.width as i32, self.height as i32)
    }

    pub(super) fn row(&self, y: usize) -> &[Pixel] {
        &self.bytes.as_chunks().0[y * self.width..][..self.width]
    }

    pub(super) fn row_mut(&mut self, y: usize) -> &mut [Pixel] {
        &mut self.bytes.as_chunks_mut().0[y * self.width..][..self.width]
    }

    pub(super) fn scaled(&self, part: Rect, width: usize, height: usize) -> Result<Self, Error> {
        let whole = ImageRef::new(self.width as u32, self.height as u32, &self.bytes, PixelType::U8x4);
        let mut scaled = Image::new(width as u32, height as u32, PixelType::U8x4);
        let options = ResizeOptions::new().resize_alg(ResizeAlg::Convolution(FilterType::CatmullRom));
        let options =
            options.crop(part.left.into(), part.top.into(), part.width().into(), part.height().into());
        Resizer::new()
            .resize(&whole.map_err(Error::failed)?, &mut scaled, &options.use_alpha(false))
            .map_err(Error::failed)?;
        Ok(Self { width, height, bytes: scaled.into_vec() })
    }
}

/// Against grey, both dark and light text on a transparent ground can be read.
fn lay_on_grey(pixel: &mut [u8]) {
    if let [colours @ .., alpha @ 0..=254] = pixel {
        let opacity = u16::from(std::mem::replace(alpha, 255));
        for colour in colours {
            *colour = ((u16::from(*colour) * opacity + 128 * (255 - opacity)) / 255) as u8;
        }
    }
}

fn check_size(width: usize, height: usize) -> Result<(), Error> {
    if [width, height].iter().all(|side| (1..=MAX_SIDE).contains(side)) {
        return Ok(());
    }
    Err(unusable(format!("it is {width}x{height} pixels, and each side must be from 1 to {MAX_SIDE}")))
}

fn unusable(cause: impl ToString) -> Error {
    Error::Picture(cause.to_string().trim_end_matches(['.', '\n']).to_owned())
}

/// Whether any colour of any pixel differs by more than noise.
pub(super) fn differ(these: &[Pixel], those: &[Pixel]) -> bool {
    let pairs = these.as_flattened().iter().zip(those.as_flattened());
    pairs.fold(0, |most, (this, that)| this.abs_diff(*that).max(most)) > NOISE
}
