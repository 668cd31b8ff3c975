//! Labelled boxes on a picture.

use embedded_graphics::mono_font::MonoTextStyle;
use embedded_graphics::mono_font::ascii::FONT_9X15_BOLD;
use embedded_graphics::pixelcolor::Rgb888;
use embedded_graphics::prelude::*;
use embedded_graphics::primitives::{PrimitiveStyle, Rectangle};
use embedded_graphics::text::{Baseline, Text};

use super::Canvas;
use crate::{Mark, Rect};

/// Neighbours differ, so that a label can be matched to its box. All are dark enough to carry white text.
const COLOURS: [Rgb888; 5] = [
    Rgb888::new(200, 0, 40),
    Rgb888::new(0, 80, 210),
    Rgb888::new(0, 115, 50),
    Rgb888::new(140, 20, 180),
    Rgb888::new(165, 75, 0),
];
/// A thinner line loses its colour in a JPEG.
const LINE_WIDTH: u32 = 2;
const PADDING: Size = Size::new(2, 0);

/// `region` is the part of the display that the canvas shows.
pub(super) fn draw(canvas: &mut Canvas, region: Rect, marks: &[Mark]) {
    let size = canvas.size();
    let place = |x: i32, y: i32| {
        let scale =
            |offset: i32, to: u32, from: u32| (i64::from(offset) * i64::from(to) / i64::from(from)) as i32;
        Point::new(
            scale(x - region.left, size.width, region.width()),
            scale(y - region.top, size.height, region.height()),
        )
    };
    let outline = |mark: &Mark| {
        let Rect { left, top, right, bottom } = mark.bounds.intersection(&region)?;
        Some(Rectangle::with_corners(place(left, top), place(right - 1, bottom - 1)))
    };
    let visible = marks.iter().filter_map(|mark| Some((outline(mark)?, &mark.label)));
    let boxes: Vec<_> = visible.zip(COLOURS.into_iter().cycle()).collect();
    for ((outline, _), colour) in &boxes {
        let Ok(()) = outline.into_styled(PrimitiveStyle::with_stroke(*colour, LINE_WIDTH)).draw(canvas);
    }
    // Labels come last, so that no line crosses one.
    let style = MonoTextStyle::new(&FONT_9X15_BOLD, Rgb888::WHITE);
    let mut plates = Vec::new();
    for ((outline, label), colour) in boxes {
        let text = Text::with_baseline(label, Point::zero(), style, Baseline::Top);
        let plate = free_place(
            Rectangle::new(outline.top_left, text.bounding_box().size + PADDING * 2),
            &plates,
            size,
        );
        let Ok(()) = plate.into_styled(PrimitiveStyle::with_fill(colour)).draw(canvas);
        let Ok(_) = text.translate(plate.top_left + PADDING).draw(canvas);
        plates.push(plate);
    }
}

/// Nested elements share a corner, so a label moves right past those already there, and stays on the canvas.
fn free_place(mut plate: Rectangle, taken: &[Rectangle], canvas: Size) -> Rectangle {
    let last = Point::zero() + canvas.saturating_sub(plate.size);
    plate.top_left = plate.top_left.component_min(last);
    let is_level = |other: &&Rectangle| other.top_left.y.abs_diff(plate.top_left.y) < plate.size.height;
    let level: Vec<&Rectangle> = taken.iter().filter(is_level).collect();
    while let Some(other) = level.iter().find(|other| !other.intersection(&plate).is_zero_sized()) {
        let beside = other.top_left.x + other.size.width as i32;
        if beside > last.x {
            break;
        }
        plate.top_left.x = beside;
    }
    plate
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::rect;

    #[test]
    fn marks_land_where_their_elements_are() {
        let mut canvas = Canvas { width: 100, height: 100, pixels: vec![0; 100 * 100 * 4] };
        let mark = |bounds| Mark { bounds, label: "e1".to_owned() };
        let marks =
            [rect(i32::MIN, 0, 50, i32::MAX), rect(120, 120, 280, 280), rect(120, 120, 200, 200)].map(mark);
        draw(&mut canvas, rect(100, 100, 300, 300), &marks);
        let colour = |x: usize, y: usize| {
            let pixel = &canvas.pixels[(y * 100 + x) * 4..];
            Rgb888::new(pixel[0], pixel[1], pixel[2])
        };
        assert_eq!([colour(89, 70), colour(70, 70)], [COLOURS[0], Rgb888::BLACK]);
        assert_eq!(
            [colour(11, 20), colour(33, 20)],
            [COLOURS[0], COLOURS[1]],
            "the labels stand side by side"
        );
    }
}
