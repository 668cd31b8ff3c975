//! Finds where the lines are.

use super::knob;
use super::picture::{Picture, Pixel, differ};
use super::rect::{Rect, groups};
use crate::Error;
use crate::networks::{Detector, Tensor};

/// The place of each line in a part of the picture, with a little room around it.
pub(super) fn detect(network: &Detector, picture: &Picture, part: Rect) -> Result<Vec<Rect>, Error> {
    let scale = (knob("SIDE", 512.0) / picture.width.min(picture.height) as f32).min(1.0);
    let places = detect_at(network, picture, part, scale)?;
    // A tablet's print is smaller against its screen than a phone's.
    let small = places.iter().filter(|place| (place.height() as f32 * scale) < knob("SMALL", 12.0)).count();
    if scale < 1.0 && small * 3 > places.len() {
        return detect_at(network, picture, part, (scale * 2.0).min(1.0));
    }
    Ok(places)
}

fn detect_at(network: &Detector, picture: &Picture, part: Rect, scale: f32) -> Result<Vec<Rect>, Error> {
    let [width, height] = [part.width(), part.height()].map(|side| (side as f32 * scale).ceil() as usize);
    let small = picture.scaled(part, width, height)?;
    let column = |x| -> Vec<Pixel> { (0..height).map(|y| small.row(y)[x]).collect() };
    let rows =
        without_repeats(height, knob("ROWS", 10.0) as usize, |y| differ(small.row(y - 1), small.row(y), 12));
    let columns = without_repeats(width, 48, |x| differ(&column(x - 1), &column(x), 12));
    let chances =
        network.run(Tensor::of_picture(columns.len(), rows.len(), |x, y| small.row(rows[y])[columns[x]]))?;

    if knob("COST", 0.0) > 0.0 {
        eprintln!("COST det {}", chances.len());
    }
    let mut found = Vec::new();
    let (threshold, sure, unclip) = (knob("THRESH", 0.3), knob("BOX", 0.5), knob("UNCLIP", 1.6));
    for (core, cells) in groups(chances.iter().map(|&chance| chance > threshold).collect(), columns.len()) {
        if cells.iter().map(|&at| chances[at]).sum::<f32>() < sure * cells.len() as f32 || core.height() < 2 {
            continue;
        }
        let (left, right) =
            (columns[core.left as usize] as f32, columns[core.right as usize - 1] as f32 + 1.0);
        let (top, bottom) = (rows[core.top as usize] as f32, rows[core.bottom as usize - 1] as f32 + 1.0);
        let (across, down) = (right - left, bottom - top);
        let margin = unclip * across * down / (2.0 * (across + down));
        let x = |x: f32| part.left + (x * part.width() as f32 / width as f32).round() as i32;
        let y = |y: f32| part.top + (y * part.height() as f32 / height as f32).round() as i32;
        let place = Rect::new(x(left - margin), y(top - margin), x(right + margin), y(bottom + margin));
        found.push(place.within(picture.bounds()));
    }
    found.retain(|place| !place.is_empty());
    Ok(found)
}

/// Which rows or columns to show to the network: those near one that differs from the one before it.
fn without_repeats(count: usize, kept: usize, is_new: impl Fn(usize) -> bool) -> Vec<usize> {
    let mut is_shown = vec![false; count];
    for at in (1..count).filter(|&at| is_new(at)) {
        is_shown[at.saturating_sub(kept / 2)..count.min(at + kept / 2)].fill(true);
    }
    let mut shown: Vec<_> = (0..count).filter(|&at| is_shown[at]).collect();
    let last = shown.last().copied().unwrap_or_default();
    shown.resize(shown.len().max(1).next_multiple_of(Detector::STEP), last);
    shown
}
