//! Smooth shapes and text, drawn straight at the size that was asked for, so that nothing is scaled later.

use std::ops::Range;

use embedded_graphics::image::GetPixel;
use embedded_graphics::mono_font::iso_8859_1::FONT_10X20 as FONT;
use embedded_graphics::prelude::{Point, Size};
use embedded_graphics::primitives::Rectangle;

use crate::model::edges;

/// `0xRRGGBB`.
pub type Colour = u32;

const GLYPH_WIDTH: usize = FONT.character_size.width as usize;
const GLYPH_HEIGHT: usize = FONT.character_size.height as usize;

/// Takes the screen's coordinates, whatever part of it the picture shows.
pub struct Canvas {
    /// RGBA, row by row.
    pub pixels: Vec<u8>,
    pub clip: Rectangle,
    crop: Rectangle,
    width: usize,
    scale: [f32; 2],
}

impl Canvas {
    pub fn new(crop: Rectangle, size: Size, background: Colour) -> Self {
        let pixels = bytes(background).repeat((size.width * size.height) as usize);
        let scale =
            [size.width as f32 / crop.size.width as f32, size.height as f32 / crop.size.height as f32];
        Self { pixels, clip: crop, crop, width: size.width as usize, scale }
    }

    /// Row by row, which stays quick in an unoptimised build.
    pub fn fill(&mut self, bounds: Rectangle, colour: Colour) {
        let (columns, rows) = self.covered(bounds);
        let run = bytes(colour).repeat(columns.len());
        for row in rows {
            self.pixels[(row * self.width + columns.start) * 4..][..run.len()].copy_from_slice(&run);
        }
    }

    pub fn rounded(&mut self, bounds: Rectangle, radius: u32, colour: Colour) {
        let Size { width, height } = bounds.size;
        let radius = radius.min(width / 2).min(height / 2);
        let part = |x: u32, y: u32, size: Size| Rectangle::new(bounds.top_left + Size::new(x, y), size);
        self.fill(part(radius, 0, Size::new(width - 2 * radius, height)), colour);
        let [left, top, right, bottom] = edges(bounds).map(|edge| edge as f32);
        let reach = radius as f32;
        for x in [0, width - radius] {
            self.shade(part(x, 0, Size::new(radius, height)), colour, |x, y| {
                let across = (left + reach - x).max(x - right + reach).max(0.0);
                reach - across.hypot((top + reach - y).max(y - bottom + reach).max(0.0))
            });
        }
    }

    pub fn disc(&mut self, centre: Point, diameter: u32, colour: Colour) {
        self.rounded(Rectangle::with_center(centre, Size::new_equal(diameter)), diameter, colour);
    }

    /// A stroke with round ends between two offsets from `origin`.
    pub fn line(&mut self, origin: Point, [from, to]: [(i32, i32); 2], thickness: i32, colour: Colour) {
        let (from, to) = (origin + Point::from(from), origin + Point::from(to));
        let (run, rise) = ((to.x - from.x) as f32, (to.y - from.y) as f32);
        self.shade(Rectangle::with_corners(from, to).offset(thickness), colour, |x, y| {
            let (x, y) = (x - from.x as f32, y - from.y as f32);
            let along = ((x * run + y * rise) / (run * run + rise * rise)).clamp(0.0, 1.0);
            thickness as f32 / 2.0 - (x - along * run).hypot(y - along * rise)
        });
    }

    /// One line of text, `height` high, with the middle of its left edge at `start`.
    pub fn text(&mut self, start: Point, height: i32, text: &str, colour: Colour) {
        let dot = height as f32 / GLYPH_HEIGHT as f32;
        let (mut left, top) = (start.x, start.y - height / 2);
        let limit = edges(self.clip)[2];
        for glyph in text.chars().map(Glyph::new) {
            if left >= limit {
                break;
            }
            let advance = glyph.advance(height);
            self.shade(
                Rectangle::new(Point::new(left, top), Size::new(advance as u32, height as u32)),
                colour,
                |x, y| (glyph.ink((x - left as f32) / dot, (y - top as f32) / dot) - 0.45) * dot.max(2.0),
            );
            left += advance;
        }
    }

    /// Paints a shape given as how far inside its outline a point lies.
    fn shade(&mut self, bounds: Rectangle, colour: Colour, depth: impl Fn(f32, f32) -> f32) {
        let (columns, rows) = self.covered(bounds);
        let colour = bytes(colour);
        let origin = self.crop.top_left;
        for row in rows {
            let y = origin.y as f32 + (row as f32 + 0.5) / self.scale[1];
            for column in columns.clone() {
                let x = origin.x as f32 + (column as f32 + 0.5) / self.scale[0];
                let cover = depth(x, y) * self.scale[0].max(0.6) + 0.5;
                if cover > 0.0 {
                    let pixel = &mut self.pixels[(row * self.width + column) * 4..][..3];
                    for (old, &new) in pixel.iter_mut().zip(&colour) {
                        *old = (f32::from(*old) + (f32::from(new) - f32::from(*old)) * cover.min(1.0)) as u8;
                    }
                }
            }
        }
    }

    /// The picture's columns and rows that lie in `bounds` and in the clip.
    fn covered(&self, bounds: Rectangle) -> (Range<usize>, Range<usize>) {
        let shown = bounds.intersection(&self.clip).intersection(&self.crop);
        if shown.is_zero_sized() {
            return (0..0, 0..0);
        }
        let [left, top, right, bottom] =
            edges(Rectangle::new(shown.top_left - self.crop.top_left, shown.size));
        let scaled = |edge: i32, axis: usize| (edge as f32 * self.scale[axis]).round() as usize;
        (scaled(left, 0)..scaled(right, 0), scaled(top, 1)..scaled(bottom, 1))
    }
}

pub fn text_width(text: impl Iterator<Item = char>, height: i32) -> i32 {
    text.map(|character| Glyph::new(character).advance(height)).sum()
}

fn bytes(colour: Colour) -> [u8; 4] {
    (colour << 8 | 0xff).to_be_bytes()
}

/// One character's dots, cut to its ink so that a fixed-width font reads as a proportional one.
struct Glyph {
    /// With a blank border, for the samples at the edges.
    dots: [[f32; GLYPH_WIDTH + 4]; GLYPH_HEIGHT + 2],
    width: usize,
}

impl Glyph {
    fn new(character: char) -> Self {
        let index = FONT.glyph_mapping.index(character);
        let per_row = 16;
        let inked = |x: usize, y: usize| match character {
            '•' => (2 * x).abs_diff(9).pow(2) + (2 * y).abs_diff(21).pow(2) < 36,
            ' '..='~' | '\u{a0}'..='ÿ' => {
                let at = (index % per_row * GLYPH_WIDTH + x, index / per_row * GLYPH_HEIGHT + y);
                FONT.image.pixel(Point::new(at.0 as i32, at.1 as i32)).is_some_and(|dot| dot.is_on())
            }
            _ => (3..16).contains(&y) && (x == 0 || x == GLYPH_WIDTH - 1 || y == 3 || y == 15),
        };
        let used: Vec<_> = (0..GLYPH_WIDTH).filter(|&x| (0..GLYPH_HEIGHT).any(|y| inked(x, y))).collect();
        let columns = used.first().zip(used.last()).map_or(0..4, |(&first, &last)| first..last + 1);
        let mut dots = [[0.0; GLYPH_WIDTH + 4]; GLYPH_HEIGHT + 2];
        for (y, row) in dots[1..=GLYPH_HEIGHT].iter_mut().enumerate() {
            for (dot, x) in row[1..].iter_mut().zip(columns.clone()) {
                *dot = f32::from(inked(x, y));
            }
        }
        Self { dots, width: columns.len() }
    }

    fn advance(&self, height: i32) -> i32 {
        (2 * self.width as i32 + 3) * height / (2 * GLYPH_HEIGHT as i32)
    }

    /// From 0 to 1, blended from the four nearest dots.
    fn ink(&self, x: f32, y: f32) -> f32 {
        let (x, y) = (x + 0.25, y + 0.5);
        let (column, row) = ((x as usize).min(GLYPH_WIDTH + 2), (y as usize).min(GLYPH_HEIGHT));
        let (across, down) = (x - column as f32, y - row as f32);
        let blend =
            |row: usize| self.dots[row][column] * (1.0 - across) + self.dots[row][column + 1] * across;
        blend(row) * (1.0 - down) + blend(row + 1) * down
    }
}
