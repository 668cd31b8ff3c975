//! Reads one line.

use rten_simd::SimdOp;
use rten_vecmath::{MaxNum, Softmax};

use super::knob;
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
    let mut reading = read(View { height: knob("H", 40.0) as usize, square: knob("SQ", 38.0), ..FULL })?;
    if reading.is_crowded || reading.least < knob("AGAIN", 0.8) {
        reading = read(FULL)?;
    }
    if place.height() >= 2 * place.width() {
        let turned = read(View { is_turned: true, ..FULL })?;
        if turned.text.chars().count() > 1 && turned.mean > reading.mean.min(0.9) {
            reading = turned;
        }
    }
    if knob("SHOW", 0.0) > 0.0 {
        return Ok(Some(format!(
            "{} {:.2} {:.2} {}",
            reading.text, reading.mean, reading.least, reading.is_crowded
        )));
    }
    Ok(is_text(&reading.text, reading.mean).then_some(reading.text))
}

fn is_text(text: &str, confidence: f32) -> bool {
    let has_meaning = text.chars().any(|character| character.is_alphanumeric() || SIGNS.contains(character));
    // One character has no others to vouch for it.
    has_meaning && confidence >= if text.chars().count() == 1 { 0.8 } else { 0.6 }
}

struct Reading {
    text: String,
    /// The mean and the least of the confidences in its characters.
    mean: f32,
    least: f32,
    /// So many steps gave a character that some may have found no room.
    is_crowded: bool,
}

fn read(network: &Recogniser, picture: &Picture, place: Rect, view: View) -> Result<Reading, Error> {
    let View { height, square, is_turned } = view;
    let aspect = place.width() as f32 / place.height() as f32;
    let width = (square * if is_turned { aspect.recip() } else { aspect }) as usize;
    let width = width.clamp(2 * Recogniser::STEP, MAX_WIDTH).next_multiple_of(Recogniser::STEP);
    if knob("COST", 0.0) > 0.0 {
        eprintln!("COST {} {}", height, width);
    }
    let mut scores = network.run(if is_turned {
        let line = picture.scaled(place, height, width)?;
        Tensor::of_picture(width, height, |x, y| line.row(x)[height - 1 - y])
    } else {
        let line = picture.scaled(place, width, height)?;
        Tensor::of_picture(width, height, |x, y| line.row(y)[x])
    })?;

    // A class that holds for several steps is one character.
    let (mut text, mut confidences, mut least, mut last) = (String::new(), Vec::new(), 1.0_f32, 0);
    for step in scores.values.chunks_exact_mut(scores.channels) {
        let best = MaxNum::new(step).dispatch();
        let class = step.iter().position(|&score| score == best).unwrap_or_default();
        if class != 0 && class != last {
            let (character, confidence) =
                (&network.characters[class], Softmax::new_mut(step).dispatch()[class]);
            text.push_str(character);
            confidences.push(confidence);
            if character.chars().all(char::is_alphanumeric) {
                least = least.min(confidence);
            }
        }
        last = class;
    }
    let count = confidences.len() as f32;
    Ok(Reading {
        text: text.trim().to_owned(),
        mean: confidences.iter().sum::<f32>() / count.max(1.0),
        least,
        is_crowded: count > knob("CROWD", 0.55) * scores.width as f32,
    })
}
