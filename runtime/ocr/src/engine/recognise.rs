//! Reads one line.

use rten_simd::SimdOp;
use rten_vecmath::{MaxNum, Softmax};

use super::picture::Picture;
use super::rect::Rect;
use crate::Error;
use crate::networks::{Recogniser, Tensor};

/// The size at which a line is shown to the network.
#[derive(Clone, Copy)]
struct View {
    height: usize,
    /// The width that a square of the line takes.
    square: f32,
    /// The line runs from top to bottom.
    is_turned: bool,
}

/// The size that the network was trained on.
const FULL: View = View { height: 48, square: 48.0, is_turned: false };
/// Sharp text reads as well at this size, for two thirds of the work. Any narrower, and letters go missing.
const QUICK: View = View { height: 40, square: 38.0, is_turned: false };
/// The share of steps that may give a character before a line is read again at full size.
const CROWDED: f32 = 0.7;
/// Longer lines are squeezed, which bounds the time and memory of one.
const MAX_WIDTH: usize = 4096;
/// What a key or a button may say without a letter or a digit. Other lone symbols are nearly always icons.
const SIGNS: &str = "+-−×÷=%*#/.,()?!$€£¥";

/// The text at a place, unless it seems to be an icon or a pattern.
pub(super) fn recognise(
    network: &Recogniser,
    picture: &Picture,
    place: Rect,
) -> Result<Option<String>, Error> {
    let read = |view| read(network, picture, place, view);
    let mut reading = read(QUICK)?;
    if reading.is_crowded {
        reading = read(FULL)?;
    }
    if place.height() >= 2 * place.width() {
        let turned = read(View { is_turned: true, ..FULL })?;
        if turned.text.chars().count() > 1 && turned.confidence > reading.confidence.min(0.9) {
            reading = turned;
        }
    }
    Ok(is_text(&reading.text, reading.confidence).then_some(reading.text))
}

fn is_text(text: &str, confidence: f32) -> bool {
    let has_meaning = text.chars().any(|character| character.is_alphanumeric() || SIGNS.contains(character));
    // Icons are mostly taken for one Chinese character, or one odd letter.
    let is_suspect = !text.is_ascii() && text.chars().count() == 1;
    has_meaning && confidence >= if is_suspect { 0.8 } else { 0.6 }
}

struct Reading {
    text: String,
    /// The mean over its characters, from 0 to 1.
    confidence: f32,
    /// So many steps gave a character that some may have found no room.
    is_crowded: bool,
}

fn read(network: &Recogniser, picture: &Picture, place: Rect, view: View) -> Result<Reading, Error> {
    let View { height, square, is_turned } = view;
    let aspect = place.width() as f32 / place.height() as f32;
    let width = (square * if is_turned { aspect.recip() } else { aspect }) as usize;
    let width = width.clamp(2 * Recogniser::STEP, MAX_WIDTH).next_multiple_of(Recogniser::STEP);
    let mut scores = network.run(if is_turned {
        let line = picture.scaled(place, height, width)?;
        Tensor::of_picture(width, height, |x, y| line.row(x)[height - 1 - y])
    } else {
        let line = picture.scaled(place, width, height)?;
        Tensor::of_picture(width, height, |x, y| line.row(y)[x])
    })?;

    // A class that holds for several steps is one character.
    let (mut text, mut sum, mut count, mut last) = (String::new(), 0.0, 0.0_f32, 0);
    for step in scores.values.chunks_exact_mut(scores.channels) {
        let best = MaxNum::new(step).dispatch();
        let class = step.iter().position(|&score| score == best).unwrap_or_default();
        if class != 0 && class != last {
            text.push_str(&network.characters[class]);
            (sum, count) = (sum + Softmax::new_mut(step).dispatch()[class], count + 1.0);
        }
        last = class;
    }
    Ok(Reading {
        text: text.trim().to_owned(),
        confidence: sum / count.max(1.0),
        is_crowded: count > CROWDED * scores.width as f32,
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn icons_are_told_from_short_labels() {
        let kept = [("7", 0.7), ("+", 0.9), ("我", 0.95), ("设置", 0.7)];
        let dropped = [("", 1.0), (">", 0.98), ("□", 0.9), ("三", 0.7), ("onn", 0.2)];
        assert!(kept.iter().all(|&(text, confidence)| is_text(text, confidence)));
        assert!(!dropped.iter().any(|&(text, confidence)| is_text(text, confidence)));
    }
}
