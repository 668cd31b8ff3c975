//! Finds where the lines are.

use super::picture::{Picture, Pixel, differ};
use super::rect::{Rect, groups, merged};
use crate::Error;
use crate::networks::{Detector, Tensor};

/// The picture's short side as the network sees it. A phone's smallest print is then about 14 pixels high.
const SIDE: f32 = 576.0;
/// Where lines come out lower than this, as on a tablet, others may have been missed.
const SMALL_PRINT: f32 = 12.0;
/// How much of a run of equal rows, and of equal columns, is shown. Either keeps its neighbours apart.
const KEPT_ROWS: usize = 10;
const KEPT_COLUMNS: usize = 48;
// These three are RapidOCR's settings: the chance from which a pixel is in a line's core, the least mean over a
// core, and how far a line reaches past its core.
const CORE: f32 = 0.3;
const LEAST_MEAN: f32 = 0.5;
const REACH: f32 = 1.6;

/// The place of each line in a part of the picture, with a little room around it.
pub(super) fn detect(network: &Detector, picture: &Picture, part: Rect) -> Result<Vec<Rect>, Error> {
    let scale = (SIDE / picture.width.min(picture.height) as f32).min(1.0);
    let places = detect_at(network, picture, part, scale)?;
    let small = places.iter().filter(|place| place.height() as f32 * scale < SMALL_PRINT).count();
    if scale < 1.0 && small * 3 > places.len() {
        return detect_at(network, picture, part, (scale * 2.0).min(1.0));
    }
    Ok(places)
}

fn detect_at(network: &Detector, picture: &Picture, part: Rect, scale: f32) -> Result<Vec<Rect>, Error> {
    let [width, height] = [part.width(), part.height()].map(|side| (side as f32 * scale).ceil() as usize);
    let small = picture.scaled(part, width, height)?;
    let column = |x| -> Vec<Pixel> { (0..height).map(|y| small.row(y)[x]).collect() };
    let rows = without_repeats(height, KEPT_ROWS, |y| differ(small.row(y - 1), small.row(y)));
    let columns = without_repeats(width, KEPT_COLUMNS, |x| differ(&column(x - 1), &column(x)));
    if rows.is_empty() || columns.is_empty() {
        return Ok(Vec::new());
    }
    let chances =
        network.run(Tensor::of_picture(columns.len(), rows.len(), |x, y| small.row(rows[y])[columns[x]]))?;

    let mut cores = groups(chances.iter().map(|&chance| chance > CORE).collect(), columns.len());
    cores.retain(|(core, cells)| {
        core.height() > 1
            && cells.iter().map(|&at| chances[at]).sum::<f32>() >= LEAST_MEAN * cells.len() as f32
    });
    let span = |shown: &[usize], from: i32, to: i32| {
        (shown[from as usize] as f32, shown[to as usize - 1] as f32 + 1.0)
    };
    let x = |x: f32| part.left + (x * part.width() as f32 / width as f32).round() as i32;
    let y = |y: f32| part.top + (y * part.height() as f32 / height as f32).round() as i32;
    let places = cores.into_iter().map(|(core, _)| {
        let ((left, right), (top, bottom)) =
            (span(&columns, core.left, core.right), span(&rows, core.top, core.bottom));
        let (across, down) = (right - left, bottom - top);
        let margin = REACH * across * down / (2.0 * (across + down));
        Rect::new(x(left - margin), y(top - margin), x(right + margin), y(bottom + margin))
            .within(picture.bounds())
    });
    Ok(merged(places.filter(|place| !place.is_empty()), are_one_line))
}

/// A core may break inside a word, or before a smaller unit such as the "s" of "10s". The pieces then overlap.
fn are_one_line(this: Rect, that: Rect) -> bool {
    let (shared, both) = (this.within(that), this.joined(that));
    let lower = if this.height() < that.height() { this } else { that };
    let is_level = shared.height() * 3 >= both.height() * 2;
    let is_set_in = shared.height() == lower.height() && shared.width() * 3 >= lower.width();
    this.overlaps(that) && (is_level || (is_set_in && lower.height() * 4 >= both.height()))
}

/// Which rows or columns to show: those near one that differs from the one before it. Much of a screen is blank.
fn without_repeats(count: usize, kept: usize, is_new: impl Fn(usize) -> bool) -> Vec<usize> {
    let mut is_shown = vec![false; count];
    for at in (1..count).filter(|&at| is_new(at)) {
        is_shown[at.saturating_sub(kept / 2)..count.min(at + kept / 2)].fill(true);
    }
    let mut shown: Vec<_> = (0..count).filter(|&at| is_shown[at]).collect();
    shown.resize(shown.len().next_multiple_of(Detector::STEP), shown.last().copied().unwrap_or_default());
    shown
}
