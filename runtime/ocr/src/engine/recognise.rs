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
    /// A shorter line is filled up to this with grey.
    least_width: usize,
    /// The line runs from top to bottom.
    is_turned: bool,
}

/// As RapidOCR shows every line. The grey makes the network surer of short ones.
const FULL: View = View { height: 48, square: 48.0, least_width: 320, is_turned: false };
/// Most lines read as well so, for a fraction of the work. Any narrower, and doubled letters go missing.
const QUICK: View = View { height: 40, square: 44.0, least_width: 0, is_turned: false };
/// A line is read again at full size if more of its steps than this give a character,
const CROWDED: f32 = 0.65;
/// or if it is short and the confidence in one of its letters is less than this.
const SURE: f32 = 0.9;
/// What is read with less confidence than this is an icon, at any size.
const HOPELESS: f32 = 0.4;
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
    if reading.is_doubtful && reading.confidence > HOPELESS {
        reading = read(FULL)?;
    }
    if place.height() >= 2 * place.width() {
        let turned = read(View { is_turned: true, ..QUICK })?;
        if turned.text.chars().count() > 1 && turned.confidence > reading.confidence.min(0.9) {
            reading = turned;
        }
    }
    Ok(is_text(&reading.text, reading.confidence).then_some(reading.text))
}

fn is_text(text: &str, confidence: f32) -> bool {
    let has_meaning = text.chars().any(|character| character.is_alphanumeric() || SIGNS.contains(character));
    let least = match text.chars().count() {
        // Icons are mostly taken for one Chinese character, or one letter.
        1 if !text.is_ascii() => 0.8,
        1 => 0.6,
        _ => 0.5,
    };
    has_meaning && confidence >= least
}

struct Reading {
    text: String,
    /// The mean over its characters, from 0 to 1.
    confidence: f32,
    /// A letter of a short line is unsure, or so many steps gave a character that some may have found no room.
    is_doubtful: bool,
}

fn read(network: &Recogniser, picture: &Picture, place: Rect, view: View) -> Result<Reading, Error> {
    let View { height, square, least_width, is_turned } = view;
    let aspect = place.width() as f32 / place.height() as f32;
    let width = (square * if is_turned { aspect.recip() } else { aspect }) as usize;
    let width = width.clamp(2 * Recogniser::STEP, MAX_WIDTH).next_multiple_of(Recogniser::STEP);
    let line =
        if is_turned { picture.scaled(place, height, width) } else { picture.scaled(place, width, height) }?;
    let pixel = |x, y| match () {
        () if x >= width => [128; 4],
        () if is_turned => line.row(x)[height - 1 - y],
        () => line.row(y)[x],
    };
    let mut scores = network.run(Tensor::of_picture(width.max(least_width), height, pixel))?;

    // A class that holds for several steps is one character.
    let (mut text, mut sum, mut count, mut least, mut last) = (String::new(), 0.0, 0.0_f32, 1.0_f32, 0);
    for step in scores.values.chunks_exact_mut(scores.channels) {
        let best = MaxNum::new(step).dispatch();
        let class = step.iter().position(|&score| score == best).unwrap_or_default();
        if class != 0 && class != last {
            let (character, confidence) =
                (&network.characters[class], Softmax::new_mut(step).dispatch()[class]);
            text.push_str(character);
            (sum, count) = (sum + confidence, count + 1.0);
            if character.chars().all(char::is_alphanumeric) {
                least = least.min(confidence);
            }
        }
        last = class;
    }
    Ok(Reading {
        text: text.trim().to_owned(),
        confidence: sum / count.max(1.0),
        is_doubtful: count > CROWDED * scores.width as f32
            || (count > 1.0 && least < SURE && width < FULL.least_width),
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
