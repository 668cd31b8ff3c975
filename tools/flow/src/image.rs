//! Pictures as pixels: reading, writing and comparing them.

use std::io::Cursor;

use tapgate_host_api::host::sight::Pixels;
use tapgate_host_api::{Point, Rect};
use zune_jpeg::JpegDecoder;
use zune_jpeg::zune_core::colorspace::ColorSpace;
use zune_jpeg::zune_core::options::DecoderOptions;

/// Two pixels differ if their colours are more than a tenth of the way from black to white apart. This is its square.
const TOLERANCE: i32 = 3 * 255 * 255 / 100;

/// More than any phone's screen, and little enough for a pack's memory.
const MOST_PIXELS: usize = 16 << 20;

/// The longest side of a drawn difference.
const DRAWN_SIDE: usize = 800;

pub struct Image {
    pub width: usize,
    pub height: usize,
    rgba: Vec<u8>,
}

/// Which pixels differ between two images of one size.
pub struct Difference {
    width: usize,
    differs: Vec<bool>,
    /// How many were compared.
    compared: usize,
}

impl From<Pixels> for Image {
    fn from(Pixels { width, height, rgba }: Pixels) -> Self {
        Self { width: width as usize, height: height as usize, rgba }
    }
}

impl Image {
    pub fn decode(file: &[u8]) -> Result<Self, String> {
        let image = if is_jpeg(file) { Self::from_jpeg(file) } else { Self::from_png(file) };
        image.map_err(|cause| {
            format!("It is no PNG or JPEG of a screen ({cause}). Save the screenshot again.")
        })
    }

    pub fn to_png(&self) -> Vec<u8> {
        let rgb: Vec<u8> =
            self.pixels().iter().flat_map(|&[red, green, blue, _]| [red, green, blue]).collect();
        let mut file = Vec::new();
        let mut encoder = png::Encoder::new(&mut file, self.width as u32, self.height as u32);
        encoder.set_color(png::ColorType::Rgb);
        encoder.set_compression(png::Compression::Fast);
        // It fails only for an empty image, and no picture is right for that.
        let written = encoder.write_header().and_then(|mut writer| writer.write_image_data(&rgb));
        written.map_or(Vec::new(), |()| file)
    }

    pub fn bounds(&self) -> Rect {
        Rect { left: 0, top: 0, right: self.width as i32, bottom: self.height as i32 }
    }

    pub fn cropped(&self, area: Rect) -> Self {
        let area = area.intersection(self.bounds());
        let rgba =
            rows(area, self.width).flat_map(|row| self.pixels()[row].as_flattened()).copied().collect();
        Self { width: area.width().max(0) as usize, height: area.height().max(0) as usize, rgba }
    }

    /// Leaves out what lies in the `masks`.
    pub fn differences_from(&self, baseline: &Self, masks: &[Rect]) -> Result<Difference, String> {
        if (self.width, self.height) != (baseline.width, baseline.height) {
            return Err(format!(
                "The baseline is {}x{} and the screen is {}x{}. Compare on a phone of that size, or save a new baseline.",
                baseline.width, baseline.height, self.width, self.height
            ));
        }
        let distance = |one: &[u8; 4], other: &[u8; 4]| {
            (0..3).map(|at| (i32::from(one[at]) - i32::from(other[at])).pow(2)).sum::<i32>()
        };
        let pairs = self.pixels().iter().zip(baseline.pixels());
        let mut differs: Vec<bool> =
            pairs.map(|(one, other)| one != other && distance(one, other) > TOLERANCE).collect();
        let mut is_masked = vec![false; differs.len()];
        for row in masks.iter().flat_map(|mask| rows(mask.intersection(self.bounds()), self.width)) {
            differs[row.clone()].fill(false);
            is_masked[row].fill(true);
        }
        Ok(Difference {
            width: self.width,
            differs,
            compared: is_masked.iter().filter(|masked| !**masked).count(),
        })
    }

    /// Smaller and paler, with each place that differs in red.
    pub fn drawn_with(&self, difference: &Difference) -> Self {
        let step = self.width.max(self.height).div_ceil(DRAWN_SIDE).max(1);
        let (width, height) = (self.width.div_ceil(step), self.height.div_ceil(step));
        let pixel = |place: usize| {
            let (x, y) = (place % width * step, place / width * step);
            let cell =
                Rect { left: x as i32, top: y as i32, right: (x + step) as i32, bottom: (y + step) as i32 };
            let [red, green, blue, _] = self.pixels()[y * self.width + x].map(u32::from);
            // Few shades keep the file small.
            let pale = (135 + (red + green + blue) / 96 * 16) as u8;
            if difference.count_in(cell.intersection(self.bounds())) > 0 {
                [230, 0, 0, 255]
            } else {
                [pale, pale, pale, 255]
            }
        };
        Self { width, height, rgba: (0..width * height).flat_map(pixel).collect() }
    }

    fn pixels(&self) -> &[[u8; 4]] {
        self.rgba.as_chunks().0
    }

    fn from_png(file: &[u8]) -> Result<Self, Box<dyn std::error::Error>> {
        let mut decoder = png::Decoder::new(Cursor::new(file));
        decoder
            .set_transformations(png::Transformations::normalize_to_color8() | png::Transformations::ALPHA);
        let mut reader = decoder.read_info()?;
        let mut samples =
            vec![0; reader.output_buffer_size().filter(|size| *size <= 4 * MOST_PIXELS).ok_or("too large")?];
        let frame = reader.next_frame(&mut samples)?;
        if frame.color_type == png::ColorType::GrayscaleAlpha {
            samples =
                samples.as_chunks().0.iter().flat_map(|&[grey, alpha]| [grey, grey, grey, alpha]).collect();
        }
        Ok(Self { width: frame.width as usize, height: frame.height as usize, rgba: samples })
    }

    fn from_jpeg(file: &[u8]) -> Result<Self, Box<dyn std::error::Error>> {
        let side = MOST_PIXELS.isqrt();
        let options = DecoderOptions::default()
            .jpeg_set_out_colorspace(ColorSpace::RGBA)
            .set_max_width(side)
            .set_max_height(side);
        let mut decoder = JpegDecoder::new_with_options(Cursor::new(file), options);
        let rgba = decoder.decode()?;
        let (width, height) = decoder
            .dimensions()
            .filter(|(width, height)| width * height * 4 == rgba.len())
            .ok_or("odd colours")?;
        Ok(Self { width, height, rgba })
    }
}

impl Difference {
    pub fn percent_alike(&self) -> f64 {
        let count = self.differs.iter().filter(|differs| **differs).count();
        100.0 - 100.0 * count as f64 / self.compared.max(1) as f64
    }

    /// `area` lies within the image.
    pub fn count_in(&self, area: Rect) -> usize {
        rows(area, self.width).map(|row| self.differs[row].iter().filter(|differs| **differs).count()).sum()
    }

    /// Forgets the differences in `area`, and says how many there were.
    pub fn take(&mut self, area: Rect) -> usize {
        let count = self.count_in(area);
        rows(area, self.width).for_each(|row| self.differs[row].fill(false));
        count
    }

    /// The first place that differs, from the top.
    pub fn first(&self) -> Option<Point> {
        let place = self.differs.iter().position(|differs| *differs)?;
        Some(Point { x: (place % self.width) as i32, y: (place / self.width) as i32 })
    }
}

pub fn is_jpeg(file: &[u8]) -> bool {
    file.starts_with(&[0xff, 0xd8])
}

/// The places of an area's pixels, row by row, in an image of that width.
fn rows(area: Rect, width: usize) -> impl Iterator<Item = std::ops::Range<usize>> {
    let lines = if area.width() > 0 { area.top..area.bottom } else { 0..0 };
    lines.map(move |y| y as usize * width + area.left as usize..y as usize * width + area.right as usize)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn grey(shades: [u8; 8]) -> Image {
        Image {
            width: 4,
            height: 2,
            rgba: shades.into_iter().flat_map(|shade| [shade, shade, shade, 255]).collect(),
        }
    }

    #[test]
    fn a_tenth_of_the_way_is_alike_and_a_mask_counts_for_nothing() {
        let (baseline, now) =
            (Image::decode(&grey([0; 8]).to_png()).unwrap(), grey([25, 26, 0, 255, 0, 0, 0, 255]));
        assert_eq!(now.differences_from(&baseline, &[]).unwrap().percent_alike(), 62.5);
        let mask = Rect { left: 2, top: -1, right: 9, bottom: 9 };
        let masked = now.differences_from(&baseline, &[mask]).unwrap();
        assert_eq!((masked.percent_alike(), masked.first()), (75.0, Some(Point { x: 1, y: 0 })));
        assert!(
            now.cropped(mask)
                .differences_from(&baseline, &[])
                .err()
                .unwrap()
                .contains("4x2 and the screen is 2x2")
        );
        assert!(Image::decode(b"GIF89a").err().unwrap().starts_with("It is no PNG or JPEG"));
    }
}
